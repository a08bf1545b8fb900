#include "runtime/cache/cache.hpp"

#include <unistd.h>

#include <cerrno>

#include "runtime/cache/draft_file.hpp"
#include "runtime/cache/schema.hpp"
#include "runtime/core/error.hpp"

namespace acl_tune {
namespace {

namespace fs = std::filesystem;

/// Whether a file is there. Anything else, such as a folder or a pipe, is refused.
bool file_exists(const fs::path& path) {
  if (path.empty()) fail(Code::bad_cache, "the name of the cache file is empty");
  std::error_code error;
  const fs::file_type type = fs::status(path, error).type();
  if (type == fs::file_type::not_found) return false;
  if (error) fail(Code::bad_cache, "cannot open the cache {}: {}", path.string(), error.message());
  if (type != fs::file_type::regular)
    fail(Code::bad_cache, "{} is not a cache: it is not a file", path.string());
  return true;
}

// The file appears complete, so that neither a reader nor a kill meets it half made. If the link fails,
// another process was first or the file system has no links, and the caller's open does what is left.
void create(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(fs::absolute(path).parent_path(), ignored)) {
    fail(Code::io, "cannot create {}: there is no folder {}", path.string(), path.parent_path().string());
  }
  const DraftFile draft(path);
  try {
    Database database(draft.path(), Database::Access::write, {});
    prepare_to_write(database);
  } catch (const Error& error) {
    fail(error.code(), "cannot create {}: {}", path.string(), error.what());
  }
  fs::create_hard_link(draft.path(), path, ignored);
}

}  // namespace

Cache::Cache(std::unique_ptr<Database> database) : database_(std::move(database)) {}
Cache::Cache(Cache&&) noexcept = default;
Cache& Cache::operator=(Cache&&) noexcept = default;
Cache::~Cache() = default;

Cache Cache::open_to_read(const fs::path& path, std::chrono::milliseconds patience) {
  if (!file_exists(path)) fail(Code::bad_cache, "cannot open the cache {}: no such file", path.string());
  if (eaccess(path.c_str(), R_OK) != 0 && errno == EACCES) {
    fail(Code::bad_cache, "cannot open the cache {}: permission denied", path.string());
  }
  auto database = std::make_unique<Database>(path, Database::Access::read, patience);
  check_format(*database);
  return Cache(std::move(database));
}

Cache Cache::open_to_read(std::span<const std::byte> bytes) {
  auto database = std::make_unique<Database>(bytes);
  check_format(*database);
  return Cache(std::move(database));
}

Cache Cache::open_to_write(const fs::path& path, std::chrono::milliseconds patience) {
  if (!file_exists(path)) create(path);
  auto database = std::make_unique<Database>(path, Database::Access::write, patience);
  prepare_to_write(*database);
  return Cache(std::move(database));
}

void Cache::store_together(const std::function<void()>& writes) {
  Transaction transaction(*database_, Database::Access::write);
  writes();
  transaction.commit();
}

}  // namespace acl_tune
