acl_tune_add_tests(cache acl_tune_tuner test_support fault_driver)
add_dependencies(cache_tests acl-tune)
