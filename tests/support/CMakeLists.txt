celltaxa_library(test_support
  SOURCES files.cc
  DEPS base simulation hwy::hwy GTest::gmock)
target_compile_options(test_support PRIVATE -O0)

celltaxa_library(test_real_data
  SOURCES real_data.cc
  DEPS formats test_support)
target_compile_options(test_real_data PRIVATE -O0)
