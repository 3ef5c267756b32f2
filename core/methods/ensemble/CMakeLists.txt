celltaxa_library(gene_selection
  SOURCES gene_selection.cc
  DEPS cells stats tree)
