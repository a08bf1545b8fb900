#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace acl_tune::test {

/// The value of an environment variable; empty if it is not set.
std::string environment_value(const char* name);

/// The acl-tune executable: $ACL_TUNE_TEST_TOOL, or else the one beside the running test.
std::filesystem::path tool_path();

/// The root of the source tree: $ACL_TUNE_TEST_SOURCE, or else where the tests were built from.
std::filesystem::path source_folder();

/// A file or folder of the optional test data, which lies in $ACL_TUNE_TEST_SHARED or else in `shared`
/// beside the source tree. Empty if it is absent, and then the test should skip.
std::optional<std::filesystem::path> shared_path(std::string_view relative);

/// A new, empty folder, removed with all its contents on destruction.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }
  /// Writes a file, making any folders in its name, and returns its path.
  std::filesystem::path write(std::string_view name, std::string_view bytes) const;
  [[nodiscard]] std::string read(std::string_view name) const;

 private:
  std::filesystem::path path_;
};

}  // namespace acl_tune::test
