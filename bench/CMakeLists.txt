add_executable(latency latency.cc)
target_link_libraries(latency PRIVATE client)
celltaxa_configure(latency)
