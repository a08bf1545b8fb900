add_executable(host_benchmark main.cpp)
acl_tune_configure_target(host_benchmark)
target_link_libraries(host_benchmark PRIVATE acl_tune_tuner)

# Compiles a peer in if it is found and its header has `symbol`, which Debian 12's old builds lack.
function(acl_tune_add_peer name source library header symbol)
  find_path(${name}_INCLUDE_DIR ${header})
  find_library(${name}_LIBRARY ${library})
  if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
    file(STRINGS ${${name}_INCLUDE_DIR}/${header} is_recent REGEX ${symbol})
  endif()
  if(NOT is_recent)
    return()
  endif()
  target_sources(host_benchmark PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "-isystem;${${name}_INCLUDE_DIR}")
  target_compile_definitions(host_benchmark PRIVATE WITH_${name})
  target_link_libraries(host_benchmark PRIVATE ${${name}_LIBRARY})
  # It may come from a newer system than this one, together with its own C and C++ libraries.
  target_link_options(host_benchmark PRIVATE LINKER:--allow-shlib-undefined)
endfunction()

acl_tune_add_peer(XNNPACK xnnpack.cpp XNNPACK xnnpack.h xnn_create_binary_elementwise_nd)
acl_tune_add_peer(DNNL onednn.cpp dnnl oneapi/dnnl/dnnl.hpp set_scales_mask)
