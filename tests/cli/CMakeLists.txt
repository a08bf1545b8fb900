acl_tune_add_tests(cli acl_tune_tuner test_support)
add_dependencies(cli_tests acl-tune)
