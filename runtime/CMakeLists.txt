find_package(OpenCL REQUIRED)
find_path(ACL_TUNE_CLHPP_INCLUDE_DIR CL/opencl.hpp REQUIRED DOC "The folder that holds OpenCL-CLHPP")
find_package(SQLite3 3.36 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(acl_tune_pc REQUIRED IMPORTED_TARGET libxxhash libzstd libhwy)

set(dependencies SQLite::SQLite3 fmt::fmt nlohmann_json::nlohmann_json Threads::Threads PkgConfig::acl_tune_pc
                 pthreadpool)
# The same by name, for users of the installed static library, who may link as C.
set(acl_tune_static_dependencies sqlite3 fmt pthread xxhash zstd hwy pthreadpool stdc++ m)
set(acl_tune_static_dependencies ${acl_tune_static_dependencies} PARENT_SCOPE)

# The runtime with its internal headers open, for the tool and the tests.
add_library(acl_tune_internal STATIC)
acl_tune_add_folder(acl_tune_internal)
file(GLOB host_kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/neon/*.cpp)
target_sources(acl_tune_internal PRIVATE ${host_kernels})
target_include_directories(acl_tune_internal PUBLIC include PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_include_directories(acl_tune_internal SYSTEM PUBLIC ${ACL_TUNE_CLHPP_INCLUDE_DIR})
target_compile_definitions(acl_tune_internal PUBLIC CL_TARGET_OPENCL_VERSION=300)
target_compile_options(acl_tune_internal PRIVATE -ffunction-sections -fdata-sections $<$<CONFIG:Release>:-Os>)
# Most of the library runs once for each operator, and is compiled for size. These serve every run.
set_source_files_properties(${host_kernels} host/coefficients.cpp host/job.cpp host/pass.cpp host/view.cpp
                            api/buffer_rules.cpp api/footprint.cpp api/operator.cpp opencl/executable.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
target_link_libraries(acl_tune_internal PUBLIC OpenCL::OpenCL ${dependencies})
set_source_files_properties(api/c/functions.cpp PROPERTIES COMPILE_DEFINITIONS
                            ACL_TUNE_VERSION="${PROJECT_VERSION}")

# One of the libraries that applications link, made of the same objects.
function(acl_tune_add_public_library target type alias)
  add_library(${target} ${type} $<TARGET_OBJECTS:acl_tune_internal>)
  add_library(AclTune::${alias} ALIAS ${target})
  add_dependencies(${target} acl_tune_internal)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME acl_tune EXPORT_NAME ${alias} LINKER_LANGUAGE CXX)
  # A project in C alone knows no C++ features.
  target_compile_features(${target} INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(${target} PUBLIC OpenCL::OpenCL)
endfunction()

acl_tune_add_public_library(acl_tune_static STATIC runtime_static)
target_link_libraries(acl_tune_static PRIVATE "$<BUILD_INTERFACE:${dependencies};stdc++;m>"
                      "$<INSTALL_INTERFACE:${acl_tune_static_dependencies}>")

acl_tune_add_public_library(acl_tune_shared SHARED runtime)
target_link_libraries(acl_tune_shared PRIVATE ${dependencies})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(acl_tune_shared PRIVATE LINKER:--version-script=${exports},--gc-sections,--as-needed)
# Many instances of templates are the same code, which GNU's default linker does not fold.
include(CheckLinkerFlag)
set(fold_code -fuse-ld=gold LINKER:--icf=safe)
check_linker_flag(CXX "${fold_code}" ACL_TUNE_CAN_FOLD_CODE)
if(ACL_TUNE_CAN_FOLD_CODE)
  target_link_options(acl_tune_shared PRIVATE "$<$<CONFIG:Release>:${fold_code}>")
endif()
# Before version 1, each minor version may change the ABI.
set_target_properties(acl_tune_shared PROPERTIES LINK_DEPENDS ${exports} VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
