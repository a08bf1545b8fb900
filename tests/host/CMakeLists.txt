acl_tune_add_tests(host acl_tune_tuner test_support)
add_dependencies(host_tests acl-tune)

if(CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_test(NAME HostDisassembly COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-disassembly
                                        $<TARGET_FILE:acl_tune_internal> $<TARGET_FILE:acl_tune_compiler>
                                        $<TARGET_FILE:acl_tune_tuner>)
  add_test(NAME HostToolUsesNeon COMMAND acl-tune bench ${CMAKE_CURRENT_SOURCE_DIR}/small.json --device host)
  set_tests_properties(HostToolUsesNeon PROPERTIES PASS_REGULAR_EXPRESSION target=neon)
  set_tests_properties(HostDisassembly HostToolUsesNeon PROPERTIES LABELS host)
endif()
