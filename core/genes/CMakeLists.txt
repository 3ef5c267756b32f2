celltaxa_library(genes
  SOURCES gene_index.cc
  DEPS base messages_proto)
