# The installed tree, which can be moved, and the packages made from it.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/AclTune)
install(TARGETS acl_tune_shared acl_tune_static EXPORT AclTune INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(ACL_TUNE_BUILD_TOOL)
  install(TARGETS acl-tune EXPORT AclTune)
endif()
install(DIRECTORY runtime/include/ TYPE INCLUDE)
install(EXPORT AclTune NAMESPACE AclTune:: FILE AclTuneTargets.cmake DESTINATION ${package_folder})

write_basic_package_version_file(AclTuneConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/AclTuneConfig.cmake ${PROJECT_BINARY_DIR}/AclTuneConfigVersion.cmake cmake/EmbedCache.cmake
              cmake/embedded_cache.c.in cmake/embedded_cache.h.in DESTINATION ${package_folder})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE pkgconfig_to_prefix)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE prefix_to_include)
list(TRANSFORM acl_tune_static_dependencies PREPEND -l OUTPUT_VARIABLE static_link_flags)
list(JOIN static_link_flags " " static_link_flags)
configure_file(cmake/acl-tune.pc.in acl-tune.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/acl-tune.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(doc_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/acl-tune)
install(FILES LICENSE DESTINATION ${doc_folder} RENAME copyright)
install(FILES README.md CHANGELOG.md DESTINATION ${doc_folder})
install(DIRECTORY docs examples schemas DESTINATION ${doc_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_NAME acl-tune)
  set(CPACK_PACKAGE_CONTACT "The acl-tune authors")
  set(CPACK_PACKAGE_FILE_NAME acl-tune-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_DESCRIPTION "The acl-tune command, and the library that applications link, with its headers.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-opencl-dev | opencl-dev")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS # For the static library.
      "libfmt-dev, libhwy-dev, libpthreadpool-dev, libsqlite3-dev, libxxhash-dev, libzstd-dev")
  include(CPack)
endif()
