celltaxa_library(tree
  SOURCES build_tree.cc distances.cc hopach.cc linkage.cc medoids.cc
    named_tree.cc tree.cc user_tree.cc
  DEPS base messages_proto stats Eigen3::Eigen)
