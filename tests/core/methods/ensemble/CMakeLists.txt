celltaxa_test(gene_selection_test
  SOURCES gene_selection_test.cc
  DEPS gene_selection test_real_data)
