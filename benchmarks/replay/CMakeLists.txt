find_package(ZLIB REQUIRED)

add_executable(replay_benchmark)
acl_tune_add_folder(replay_benchmark)
target_link_libraries(replay_benchmark PRIVATE acl_tune_tuner ZLIB::ZLIB)
