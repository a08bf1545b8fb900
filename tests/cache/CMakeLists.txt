acl_tune_add_tests(cache acl_tune_compiler test_support fault_driver)
if(NOT ACL_TUNE_SANITIZE)
  add_dependencies(cache_tests acl-tune)
endif()
