# The language level, warnings and include root that all of this project's targets share.
function(acl_tune_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  # -O2 after the build type's -O3: hot loops are vectorised by hand, so -O3 only adds size.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wno-missing-field-initializers
                         $<$<CONFIG:Release>:-O2> $<$<BOOL:${ACL_TUNE_WERROR}>:-Werror>)
  if(CMAKE_UNITY_BUILD) # GCC takes the included sources for headers.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  endif()
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# Adds every .cpp file below the current folder to a target, so that a new file needs no list entry.
# With CMAKE_UNITY_BUILD, the files of one folder are compiled together, so their local names must differ.
function(acl_tune_add_folder target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  acl_tune_configure_target(${target})
endfunction()
