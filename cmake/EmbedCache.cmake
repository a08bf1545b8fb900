# acl_tune_embed_cache(<target> CACHE <file> [NAME <identifier>] [WORKLOAD <file>])
#
# Links a cache into the target, which can then include "<NAME>.h". NAME defaults to embedded_cache. With
# WORKLOAD, the build fails unless `acl-tune cache check` finds the workload covered. Call it in the folder
# that defines the target. A cross build needs the build machine's acl-tune: see ACL_TUNE_EXECUTABLE.
function(acl_tune_embed_cache target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "CACHE;NAME;WORKLOAD" "")
  set(name embedded_cache)
  if(DEFINED arg_NAME)
    set(name "${arg_NAME}")
  endif()
  if(NOT arg_CACHE OR arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES
     OR NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "usage: acl_tune_embed_cache(<target> CACHE <file> [NAME <identifier>] [WORKLOAD <file>])")
  endif()
  get_filename_component(cache "${arg_CACHE}" ABSOLUTE)

  set(check "")
  set(depends "${cache}")
  if(arg_WORKLOAD)
    if(TARGET AclTune::tool AND NOT CMAKE_CROSSCOMPILING)
      set(tool AclTune::tool)
    else()
      find_program(ACL_TUNE_EXECUTABLE acl-tune REQUIRED DOC "The acl-tune that checks embedded caches")
      set(tool "${ACL_TUNE_EXECUTABLE}")
    endif()
    get_filename_component(workload "${arg_WORKLOAD}" ABSOLUTE)
    set(check COMMAND "${tool}" cache check "${cache}" "${workload}")
    list(APPEND depends "${workload}" "${tool}")
  endif()

  # The copy exists only once the check has passed, and the assembler reads the copy.
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_caches")
  set(copy "${folder}/${name}.cache")
  add_custom_command(OUTPUT "${copy}" ${check} COMMAND "${CMAKE_COMMAND}" -E copy "${cache}" "${copy}"
                     DEPENDS ${depends} COMMENT "Embedding ${arg_CACHE}" VERBATIM)

  set(source "${folder}/${name}.c")
  if(CMAKE_CXX_COMPILER_LOADED)
    set(source "${folder}/${name}.cpp")
  endif()
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded_cache.h.in" "${folder}/${name}.h" @ONLY)
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded_cache.c.in" "${source}" @ONLY)
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${copy}")
  target_sources(${target} PRIVATE "${source}")
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
