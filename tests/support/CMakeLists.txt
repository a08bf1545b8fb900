add_library(test_support STATIC)
acl_tune_add_folder(test_support)
target_link_libraries(test_support PUBLIC acl_tune_internal)
set_source_files_properties(paths.cpp PROPERTIES COMPILE_DEFINITIONS
                            ACL_TUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
