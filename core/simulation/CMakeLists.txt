celltaxa_library(simulation
  SOURCES simulate.cc
  DEPS cells)
