# These build other people's programs against what is installed, with the system's own compilers and flags.
if(ACL_TUNE_SANITIZE OR ACL_TUNE_BUILD_FUZZERS OR CMAKE_CROSSCOMPILING OR NOT ACL_TUNE_INSTALL)
  return()
endif()

foreach(name Exports Size FindPackage PkgConfig OwnSqlite Embedding Walk Packages FetchContent)
  add_test(NAME Package.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${name} ${PROJECT_BINARY_DIR} $<CONFIG>)
  set_tests_properties(Package.${name} PROPERTIES LABELS package SKIP_RETURN_CODE 77 TIMEOUT 900)
endforeach()
set_tests_properties(Package.FetchContent Package.Walk PROPERTIES COST 60)
