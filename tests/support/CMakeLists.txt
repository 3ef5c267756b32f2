celltaxa_library(test_support
  SOURCES files.cc
  DEPS base simulation hwy::hwy GTest::gmock)
target_compile_options(test_support PRIVATE -O0)
