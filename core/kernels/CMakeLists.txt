celltaxa_library(kernels
  KERNELS elementwise.cc
  DEPS hwy::hwy)
