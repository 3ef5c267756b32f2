celltaxa_test(formats_test
  SOURCES cell_sorter_test.cc contents.cc output_test.cc real_files_test.cc
          tables_test.cc text_matrix_test.cc
  DEPS formats)
