find_package(GTest REQUIRED)
include(GoogleTest)

# One test program, NAME_tests, from every .cpp file below the current folder.
function(acl_tune_add_tests name)
  add_executable(${name}_tests)
  acl_tune_add_folder(${name}_tests)
  target_link_libraries(${name}_tests PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${name} TIMEOUT 900)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
