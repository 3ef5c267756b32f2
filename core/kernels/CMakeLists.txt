celltaxa_library(kernels
  KERNELS concordance.cc elementwise.cc narrow.cc neighbor_scan.cc row_sums.cc
  DEPS hwy::hwy)
