# A project in C alone that takes acl-tune from an installed package or from its source.
cmake_minimum_required(VERSION 3.22)
project(consumer C)

if(DEFINED ARCHIVE)
  include(FetchContent)
  FetchContent_Declare(acl_tune URL "${ARCHIVE}")
  FetchContent_MakeAvailable(acl_tune)
elseif(DEFINED CHECKOUT)
  add_subdirectory("${CHECKOUT}" acl-tune)
else()
  find_package(AclTune REQUIRED)
endif()

add_executable(with_shared normalize.c)
target_link_libraries(with_shared PRIVATE AclTune::runtime)
add_executable(with_static normalize.c)
target_link_libraries(with_static PRIVATE AclTune::runtime_static)

if(DEFINED EMBEDDED)
  add_executable(embedding embedding.c)
  acl_tune_embed_cache(embedding CACHE "${EMBEDDED}" NAME model WORKLOAD "${WORKLOAD}")
endif()
