# All that differs between Seurat and SingleCellExperiment objects.

is_seurat <- function(x) {
  if (!inherits(x, c("Seurat", "SummarizedExperiment"))) {
    stop("x must be a Seurat object or a SingleCellExperiment, not ", class(x)[1], call. = FALSE)
  }
  inherits(x, "Seurat")
}

# A matrix with genes in rows, and a table of those genes.
expression_of <- function(x, assay, layer) {
  if (is_seurat(x)) seurat_expression(x, assay, layer) else experiment_expression(x, assay, layer)
}

seurat_expression <- function(x, assay, layer) {
  assays <- SeuratObject::Assays(x)
  # The default assay is often corrected, or holds proteins.
  if (is.null(assay)) assay <- if ("RNA" %in% assays) "RNA" else SeuratObject::DefaultAssay(x)
  check_choice(assay, assays, "assay")
  for (name in if (is.null(layer)) c("counts", "data") else layer) {
    # Seurat 4 calls this argument slot, and Seurat 5 layer.
    values <- SeuratObject::GetAssayData(x[[assay]], name)
    if (nrow(values) > 0) {
      if (!identical(colnames(values), colnames(x))) {
        stop("the layer ", name, " lacks some cells; run JoinLayers() first", call. = FALSE)
      }
      genes <- x[[assay]][[]][match(rownames(values), rownames(x[[assay]])), , drop = FALSE]
      return(list(values = values, genes = genes))
    }
  }
  stop("the layer ", name, " of the assay ", assay, " is empty", call. = FALSE)
}

experiment_expression <- function(x, assay, layer) {
  if (!is.null(layer)) stop("a SingleCellExperiment has no layers; give assay", call. = FALSE)
  assays <- SummarizedExperiment::assayNames(x)
  if (is.null(assay)) {
    assay <- c(as.list(intersect(c("counts", "logcounts"), assays)), 1)[[1]]
  } else {
    check_choice(assay, assays, "assay")
  }
  list(values = SummarizedExperiment::assay(x, assay), genes = SummarizedExperiment::rowData(x))
}

cell_table <- function(x) {
  if (is_seurat(x)) x[[]] else SummarizedExperiment::colData(x)
}

# Replaces the columns of an earlier run.
with_results <- function(x, results) {
  table <- cell_table(x)
  table <- table[, !startsWith(colnames(table), "celltaxa_"), drop = FALSE]
  for (name in names(results)) table[[paste0("celltaxa_", name)]] <- results[[name]]
  if (is_seurat(x)) x@meta.data <- table else SummarizedExperiment::colData(x) <- table
  x
}

check_choice <- function(wanted, choices, what) {
  absent <- setdiff(wanted, choices)
  if (length(absent) > 0) {
    stop("x has no ", what, " '", absent[1], "'; it has: ", toString(choices), call. = FALSE)
  }
}
