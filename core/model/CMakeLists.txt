celltaxa_library(model
  SOURCES bound_model.cc describe.cc marker_draft.cc marker_models.cc
          marker_types.cc methods.cc model.cc train.cc
  DEPS ensemble genes linear markers method stats)
