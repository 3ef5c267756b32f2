celltaxa_run <- function(..., quiet = FALSE) {
  name <- Sys.getenv("CELLTAXA_BIN", "celltaxa")
  program <- Sys.which(name)
  if (!nzchar(program)) {
    stop("cannot find the program ", name, "; install it or set CELLTAXA_BIN", call. = FALSE)
  }
  done <- processx::run(
    program, c(as_arguments(list(...)), "--json"),
    error_on_status = FALSE, encoding = "UTF-8",
    stderr_line_callback = function(line, process) {
      if (!quiet && !startsWith(line, "celltaxa: ")) message(without_temporary_paths(line))
    }
  )
  if (!identical(done$status, 0L)) {
    said <- trimws(sub("^(.*\n)?celltaxa: ", "", done$stderr))
    if (!nzchar(said)) said <- paste("the celltaxa program ended with status", done$status)
    stop(without_temporary_paths(said), call. = FALSE)
  }
  jsonlite::fromJSON(done$stdout)
}

# list("annotate", top_scores = 3, fit_to_query = TRUE) is annotate --top-scores=3 --fit-to-query.
as_arguments <- function(values) {
  keys <- if (is.null(names(values))) character(length(values)) else names(values)
  as_argument <- function(key, value) {
    if (is.numeric(value)) value <- vapply(value, format, "", scientific = FALSE, digits = 15)
    flag <- paste0("--", chartr("_", "-", key))
    if (!nzchar(key)) {
      value
    } else if (isTRUE(value)) {
      flag
    } else if (!isFALSE(value)) {
      paste0(flag, "=", value, recycle0 = TRUE)
    }
  }
  as.character(unlist(Map(as_argument, keys, values)))
}

# The user gave an object, and would not know the file that stands for it.
without_temporary_paths <- function(text) {
  gsub(paste0("\\Q", tempdir(), "\\E/celltaxa[0-9a-f]+/cells\\.h5ad"), "x", text, perl = TRUE)
}
