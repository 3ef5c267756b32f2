cmake_minimum_required(VERSION 3.25)
project(celltaxa VERSION 0.1.0 LANGUAGES C CXX)

option(CELLTAXA_TESTS "Build the tests and benchmarks" ON)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(proto)
add_subdirectory(core)
add_subdirectory(transport)
add_subdirectory(server)
add_subdirectory(client)

include(cmake/Install.cmake)
include(cmake/Packaging.cmake)

if(CELLTAXA_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
