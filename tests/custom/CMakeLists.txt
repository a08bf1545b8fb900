acl_tune_add_tests(custom acl_tune_tuner test_support)
add_dependencies(custom_tests acl-tune)
add_test(NAME custom.schemas COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/schemas_test.py
                                     $<TARGET_FILE:acl-tune>)
set_tests_properties(custom.schemas PROPERTIES LABELS custom)
