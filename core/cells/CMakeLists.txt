celltaxa_library(cells
  SOURCES cell_matrix.cc column.cc normalizer.cc reference.cc scale.cc
          type_summaries.cc
  DEPS base genes kernels messages_proto PkgConfig::xxhash)
