celltaxa_test(gene_selection_test
  SOURCES gene_selection_test.cc
  DEPS gene_selection test_real_data)

celltaxa_test(ensemble_test
  SOURCES ensemble_test.cc neighbor_index_test.cc published_test.cc
          voting_test.cc
  DEPS ensemble test_real_data)
