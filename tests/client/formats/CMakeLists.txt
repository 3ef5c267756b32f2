celltaxa_test(formats_test
  SOURCES contents.cc real_files_test.cc
  DEPS formats)
