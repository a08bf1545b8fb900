include(CMakeFindDependencyMacro)
find_dependency(OpenCL)

include("${CMAKE_CURRENT_LIST_DIR}/AclTuneTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/EmbedCache.cmake")
