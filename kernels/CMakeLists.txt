# Turns kernels/cl into one compressed text, which runtime/core/kernel_source.cpp includes. In it, each file
# is a form feed, its name on a line, and its contents.
file(GLOB opencl_sources CONFIGURE_DEPENDS cl/*.cl cl/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${opencl_sources})
string(ASCII 12 form_feed)
set(bundle "")
foreach(path IN LISTS opencl_sources)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND bundle "${form_feed}${name}\n${text}")
endforeach()
string(LENGTH "${bundle}" length)

set(plain ${CMAKE_CURRENT_BINARY_DIR}/kernels.txt)
file(WRITE ${plain} "${bundle}")
file(ARCHIVE_CREATE OUTPUT ${plain}.zst PATHS ${plain} FORMAT raw COMPRESSION Zstd COMPRESSION_LEVEL 9)
file(READ ${plain}.zst bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/embedded_kernels.inc @ONLY CONTENT
     "constexpr std::size_t kBundleSize = @length@;\nconstexpr unsigned char kCompressedBundle[] = {@bytes@};\n")
