#pragma once

#include <filesystem>

namespace acl_tune {

/// An unused name beside `target`, under which a database is finished before it takes the target's name.
/// Whatever is still there at the end is removed.
class DraftFile {
 public:
  explicit DraftFile(const std::filesystem::path& target);
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::filesystem::path journal_;
};

}  // namespace acl_tune
