celltaxa_library(markers
  SOURCES bind.cc classifier_fit.cc levels.cc marker_choice.cc markers.cc
          odds_table.cc parameters.cc svm.cc train.cc walk.cc
  DEPS kernels markers_storage_proto method stats ${liblinear})
