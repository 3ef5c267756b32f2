celltaxa_library(tree
  SOURCES tree.cc
  DEPS base messages_proto)
