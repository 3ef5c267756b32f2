celltaxa_test(stats_test
  SOURCES distributions_test.cc gene_tests_test.cc
    kolmogorov_smirnov_test.cc modality_test.cc
  DEPS stats test_real_data)
