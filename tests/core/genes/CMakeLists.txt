celltaxa_test(genes_test SOURCES real_genes_test.cc DEPS test_real_data)
