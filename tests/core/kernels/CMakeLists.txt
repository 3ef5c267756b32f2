celltaxa_test(neighbor_kernels_test
  SOURCES concordance_test.cc neighbor_scan_test.cc
  DEPS kernels)
