celltaxa_test(genes_test
  SOURCES gene_match_test.cc real_genes_test.cc
  DEPS test_real_data)
