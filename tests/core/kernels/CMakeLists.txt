celltaxa_test(neighbor_kernels_test
  SOURCES concordance_test.cc neighbor_scan_test.cc
  DEPS kernels)

celltaxa_test(elementwise_test SOURCES elementwise_test.cc DEPS kernels)

celltaxa_test(row_sums_test
  SOURCES row_sums_test.cc
  DEPS kernels)
