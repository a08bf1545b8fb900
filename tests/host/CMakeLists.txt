acl_tune_add_tests(host acl_tune_tuner test_support)

if(CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_test(NAME HostDisassembly COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-disassembly
                                        $<TARGET_FILE:acl_tune_internal>)
  set_tests_properties(HostDisassembly PROPERTIES LABELS host)
else()
  add_dependencies(host_tests acl-tune)
  target_compile_definitions(host_tests PRIVATE HAS_TOOL)
endif()
