celltaxa_test(tree_builders_test
  SOURCES build_tree_test.cc clustering_test.cc
  DEPS tree)
