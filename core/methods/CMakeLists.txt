celltaxa_library(method
  SOURCES call_proto.cc cross_validation.cc
  DEPS cells tree)

add_subdirectory(ensemble)
add_subdirectory(linear)
add_subdirectory(markers)
