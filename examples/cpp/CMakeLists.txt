cmake_minimum_required(VERSION 3.22)
project(block CXX)

set(BLOCK_CACHE "" CACHE FILEPATH "The cache to embed; without one, the program compiles its kernels")
set(BLOCK_WORKLOAD "" CACHE FILEPATH "What that cache must cover")

find_package(AclTune 0.1 REQUIRED)
add_executable(block block.cpp)
target_link_libraries(block PRIVATE AclTune::runtime)

if(BLOCK_CACHE)
  acl_tune_embed_cache(block CACHE "${BLOCK_CACHE}" WORKLOAD "${BLOCK_WORKLOAD}")
  target_compile_definitions(block PRIVATE HAS_EMBEDDED_CACHE)
endif()
