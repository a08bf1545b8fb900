find_package(OpenCL REQUIRED)
find_package(OpenCLHeaders REQUIRED)
find_package(OpenCLHeadersCpp REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(acl_tune_hashing REQUIRED IMPORTED_TARGET libxxhash libzstd)

# The runtime with its internal headers open, for the tool and the tests.
add_library(acl_tune_internal STATIC)
acl_tune_add_folder(acl_tune_internal)
target_include_directories(acl_tune_internal PUBLIC include PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(acl_tune_internal PUBLIC CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(acl_tune_internal PUBLIC OpenCL::OpenCL OpenCL::HeadersCpp SQLite::SQLite3 fmt::fmt
                      nlohmann_json::nlohmann_json Threads::Threads PkgConfig::acl_tune_hashing)

# The host device: its vector kernels and its threads.
pkg_check_modules(acl_tune_highway REQUIRED IMPORTED_TARGET libhwy)
file(GLOB host_kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/neon/*.cpp)
target_sources(acl_tune_internal PRIVATE ${host_kernels})
target_link_libraries(acl_tune_internal PRIVATE PkgConfig::acl_tune_highway pthreadpool)
