# SingleR on two threads. Prints the seconds that its training and labelling
# calls take, without start-up or reading.
#
#   Rscript peer_singler.R REFERENCE.h5ad QUERY.h5ad

suppressPackageStartupMessages({
  library(Matrix)
  library(SingleR)
})

read_logged <- function(path) {
  part <- function(name) as.vector(rhdf5::h5read(path, name))
  genes <- part("var/_index")
  offsets <- part("X/indptr")
  counts <- sparseMatrix(
    i = part("X/indices"), p = offsets, x = as.numeric(part("X/data")), index1 = FALSE,
    dims = c(length(genes), length(offsets) - 1), dimnames = list(genes, NULL)
  )
  scuttle::normalizeCounts(counts)
}

paths <- commandArgs(trailingOnly = TRUE)
reference <- read_logged(paths[1])
query <- read_logged(paths[2])
types <- rhdf5::h5read(paths[1], "obs/cell_type")
labels <- as.vector(types$categories)[as.integer(types$codes) + 1]

training <- system.time(model <- trainSingleR(reference, labels, de.method = "wilcox", num.threads = 2))
labelling <- system.time(classifySingleR(query, model, num.threads = 2))
cat(training[["elapsed"]], labelling[["elapsed"]], "\n")
