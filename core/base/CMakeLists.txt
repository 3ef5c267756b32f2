celltaxa_library(base
  SOURCES parallel.cc status.cc threads.cc version.cc
  DEPS absl::cord absl::flat_hash_map absl::flat_hash_set absl::inlined_vector
       absl::status absl::statusor absl::strings fmt::fmt TBB::tbb)
set_source_files_properties(version.cc PROPERTIES
  COMPILE_DEFINITIONS CELLTAXA_VERSION="${PROJECT_VERSION}")
