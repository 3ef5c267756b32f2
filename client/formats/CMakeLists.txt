celltaxa_library(formats
  SOURCES
    anndata_frame.cc cell_file.cc cell_sorter.cc errors.cc features.cc
    file_parts.cc frame.cc h5ad_reader.cc spill_file.cc
    hdf5/conversion.cc hdf5/dense_matrix.cc hdf5/filters.cc hdf5/library.cc
    hdf5/node.cc hdf5/numbers.cc hdf5/sparse_matrix.cc hdf5/string_heap.cc
    hdf5/texts.cc
  DEPS cells genes)
target_link_libraries(formats PRIVATE PkgConfig::file_formats)
