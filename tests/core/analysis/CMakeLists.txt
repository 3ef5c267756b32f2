celltaxa_test(analysis_test
  SOURCES evaluator_test.cc joint_vote_test.cc learning_curve_test.cc
    simlr_test.cc
  DEPS analysis)
