celltaxa_test(model_test SOURCES same_answer_test.cc train_test.cc DEPS model)
