acl_tune_add_tests(tuner acl_tune_tuner test_support fault_driver)
add_dependencies(tuner_tests acl-tune)
