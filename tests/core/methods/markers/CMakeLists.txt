celltaxa_test(markers_test
  SOURCES markers_test.cc svm_test.cc
  DEPS model)
