cmake_minimum_required(VERSION 3.25)
project(annotate LANGUAGES CXX)

find_package(celltaxa 0.1 CONFIG REQUIRED)

add_executable(annotate annotate.cc)
target_link_libraries(annotate PRIVATE celltaxa::client)
