acl_tune_add_tests(report test_support)
add_dependencies(report_tests acl-tune)
