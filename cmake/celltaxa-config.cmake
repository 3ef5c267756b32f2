# find_package(celltaxa) reads this, and gives the target celltaxa::client.
include(${CMAKE_CURRENT_LIST_DIR}/ClientDependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/celltaxa-targets.cmake)
