add_library(method INTERFACE)
target_link_libraries(method INTERFACE cells tree)

add_subdirectory(ensemble)
add_subdirectory(linear)
add_subdirectory(markers)
