#include "tests/support/paths.hpp"

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "runtime/formats/file.hpp"

namespace acl_tune::test {
namespace {

namespace fs = std::filesystem;

fs::path overridden(const char* variable, const fs::path& usual) {
  const std::string value = environment_value(variable);
  return value.empty() ? usual : fs::absolute(value);
}

}  // namespace

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path tool_path() {
  return overridden("ACL_TUNE_TEST_TOOL", fs::read_symlink("/proc/self/exe").replace_filename("acl-tune"));
}

fs::path source_folder() { return overridden("ACL_TUNE_TEST_SOURCE", ACL_TUNE_SOURCE_DIR); }

std::optional<fs::path> shared_path(std::string_view relative) {
  fs::path path = overridden("ACL_TUNE_TEST_SHARED", source_folder() / ".." / "shared") / relative;
  if (!fs::exists(path)) return std::nullopt;
  return path;
}

TempFolder::TempFolder() {
  std::string name = fs::temp_directory_path() / "acl-tune-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TempFolder::write(std::string_view name, std::string_view bytes) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream stream;
  stream.exceptions(std::ios::failbit | std::ios::badbit);
  stream.open(file, std::ios::binary);
  stream << bytes << std::flush;
  return file;
}

std::string TempFolder::read(std::string_view name) const { return read_file(path_ / name, SIZE_MAX); }

}  // namespace acl_tune::test
