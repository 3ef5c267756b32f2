function(celltaxa_configure target)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  # Sizes and indices are `int`, as in Google's style. g++ 12 wrongly finds
  # uninitialised values in optionals.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Werror -Wno-sign-compare -Wno-missing-field-initializers
    -Wno-maybe-uninitialized)
endfunction()

# A static library. KERNELS are Highway sources, which include themselves once
# per instruction set and so cannot share a unity file.
function(celltaxa_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;KERNELS;DEPS" ${ARGN})
  add_library(${name} STATIC ${ARG_SOURCES} ${ARG_KERNELS})
  set_source_files_properties(${ARG_KERNELS} PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(${name} PUBLIC ${ARG_DEPS})
  celltaxa_configure(${name})
endfunction()

# One GoogleTest program. Tests are not optimised, as they compile faster so.
function(celltaxa_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;DEPS" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE
    ${ARG_DEPS} test_support GTest::gmock_main)
  target_compile_options(${name} PRIVATE -O0)
  celltaxa_configure(${name})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES TIMEOUT 600)
endfunction()
