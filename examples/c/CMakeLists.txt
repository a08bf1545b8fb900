cmake_minimum_required(VERSION 3.22)
project(normalize C)

find_package(AclTune 0.1 REQUIRED)
add_executable(normalize normalize.c)
target_link_libraries(normalize PRIVATE AclTune::runtime)
