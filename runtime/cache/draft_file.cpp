#include "runtime/cache/draft_file.hpp"

#include <fmt/core.h>

#include <random>

#include "runtime/cache/database.hpp"

namespace acl_tune {

DraftFile::DraftFile(const std::filesystem::path& target) {
  std::random_device random;
  path_ = fmt::format("{}.draft-{:08x}{:08x}", target.string(), random(), random());
  journal_ = journal_path(path_);
}

DraftFile::~DraftFile() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
  std::filesystem::remove(journal_, ignored);
}

}  // namespace acl_tune
