cmake_minimum_required(VERSION 3.22)
project(plate CXX)

set(PLATE_CACHE kernels.db CACHE FILEPATH "A cache in which diffuse.json has been tuned")

find_package(AclTune 0.1 REQUIRED)
add_executable(plate plate.cpp)
target_link_libraries(plate PRIVATE AclTune::runtime)
acl_tune_embed_cache(plate CACHE "${PLATE_CACHE}" WORKLOAD diffuse.json)
