find_package(benchmark REQUIRED)

add_executable(api_benchmark)
acl_tune_add_folder(api_benchmark)
target_link_libraries(api_benchmark PRIVATE acl_tune_internal benchmark::benchmark)
