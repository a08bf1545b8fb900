find_package(CLI11 REQUIRED)

add_executable(acl-tune)
acl_tune_add_folder(acl-tune)
target_compile_definitions(acl-tune PRIVATE ACL_TUNE_VERSION="${PROJECT_VERSION}")
target_link_libraries(acl-tune PRIVATE acl_tune_tuner CLI11::CLI11)
include(report/page.cmake)
set_target_properties(acl-tune PROPERTIES EXPORT_NAME tool)
add_executable(AclTune::tool ALIAS acl-tune)
