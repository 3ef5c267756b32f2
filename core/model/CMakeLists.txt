celltaxa_library(model
  SOURCES bound_model.cc describe.cc methods.cc model.cc train.cc
  DEPS ensemble genes linear method stats)
