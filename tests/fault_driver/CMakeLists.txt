# The driver itself. It links no OpenCL library: the loader loads it, and it loads the real driver.
find_package(OpenCLHeaders REQUIRED)
add_library(fault_icd MODULE script.cpp)
add_subdirectory(icd)
target_compile_definitions(fault_icd PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(fault_icd PRIVATE OpenCL::Headers ${CMAKE_DL_LIBS})
set_target_properties(fault_icd PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

# What a test links in order to use it.
add_library(fault_driver STATIC fault_driver.cpp script.cpp)
acl_tune_configure_target(fault_driver)
target_link_libraries(fault_driver PUBLIC test_support ${CMAKE_DL_LIBS})
add_dependencies(fault_driver fault_icd)

add_subdirectory(tests)
