celltaxa_library(kernels
  KERNELS concordance.cc elementwise.cc neighbor_scan.cc
  DEPS hwy::hwy)
