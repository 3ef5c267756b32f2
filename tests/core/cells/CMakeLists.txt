celltaxa_test(scale_test SOURCES scale_test.cc DEPS test_real_data)
