# Labels that a CSV, a shell or R itself could mangle.
types <- c("NA", "=B, \"naive\"", "T \u03b3\u03b4", "007")

# Counts in which each type has fifty raised genes.
simulate_cells <- function(seed, cells = 120) {
  set.seed(seed)
  type <- rep_len(seq_along(types), cells)
  means <- 0.5 + 6 * outer(rep(seq_len(8), each = 50), type, "==")
  counts <- matrix(rpois(length(means), means), nrow(means))
  dimnames(counts) <- list(paste0("GENE", seq_len(nrow(counts))), paste0("cell", seq_len(cells)))
  table <- data.frame(
    "fine, type" = types[type], lineage = c("left", "right")[1 + (type > 2)],
    row.names = colnames(counts), check.names = FALSE
  )
  SingleCellExperiment::SingleCellExperiment(list(counts = counts), colData = table)
}

as_seurat <- function(experiment) {
  counts <- methods::as(SummarizedExperiment::assay(experiment), "CsparseMatrix")
  SeuratObject::CreateSeuratObject(counts)
}
