# Writes x as an .h5ad file, whose obs has the given columns of its cells.
write_cells <- function(x, path, columns, assay, layer) {
  cells <- cell_table(x)
  check_choice(columns, colnames(cells), "column")
  data <- expression_of(x, assay, layer)
  if (is.null(rownames(data$values))) stop("x has no gene names as its row names", call. = FALSE)
  values <- Reduce(methods::as, c("CsparseMatrix", "generalMatrix", "dMatrix"), data$values)

  file <- hdf5r::H5File$new(path, "w")
  on.exit(file$close_all())
  # Compressed columns of genes by cells are compressed rows of cells by genes.
  matrix <- file$create_group("X")
  write_attribute(matrix, "encoding-type", "csr_matrix")
  matrix$create_attr("shape", rev(dim(values)))
  write_array(matrix, "indptr", values@p)
  write_array(matrix, "indices", values@i)
  write_array(matrix, "data", values@x, hdf5r::h5types$H5T_NATIVE_FLOAT)

  ids <- if (is.null(colnames(x))) seq_len(ncol(x)) else colnames(x)
  # Numbered, as a column's own name may hold a comma or a slash.
  obs <- lapply(columns, function(name) cells[[name]])
  names(obs) <- column_keys(columns, columns)
  write_frame(file$create_group("obs"), ids, obs)
  # The program finds the ids, symbols and feature types among these.
  genes <- Filter(function(column) is.character(column) || is.factor(column), as.list(data$genes))
  genes <- genes[grepl("^[[:alpha:]]\\w*$", names(genes)) & !duplicated(names(genes))]
  write_frame(file$create_group("var"), rownames(values), genes)
}

# What write_cells() calls the `wanted` ones of its `columns`.
column_keys <- function(wanted, columns) {
  paste0("column", match(wanted, columns), recycle0 = TRUE)
}

text_type <- function() {
  hdf5r::H5T_STRING$new(size = Inf)$set_cset("UTF-8")
}

write_attribute <- function(group, name, text) {
  group$create_attr(name, text, dtype = text_type(), space = hdf5r::H5S$new("scalar"))
}

write_array <- function(group, name, values, type = NULL) {
  group$create_dataset(name, values, dtype = type, chunk_dims = NULL)
}

write_frame <- function(group, index, columns) {
  write_attribute(group, "_index", "_index")
  columns[["_index"]] <- index
  for (name in names(columns)) {
    text <- enc2utf8(as.character(columns[[name]]))
    write_array(group, name, replace(text, is.na(text), ""), text_type())
  }
}

# The result's columns after the cell's id, as factors and numbers.
read_results <- function(path) {
  results <- utils::read.csv(
    path, colClasses = "character", na.strings = "", check.names = FALSE, encoding = "UTF-8"
  )[-1]
  numeric <- grepl("^(confidence|weight_|score_|cluster_share$)", names(results))
  results[numeric] <- lapply(results[numeric], as.numeric)
  as_factor <- function(text) {
    # The apostrophe is there to keep a spreadsheet from running the text.
    text <- sub("^'(\\s*[-=+@])", "\\1", text)
    # A radix sort does not depend on the locale.
    factor(text, sort(unique(text), method = "radix"))
  }
  results[!numeric] <- lapply(results[!numeric], as_factor)
  results
}
