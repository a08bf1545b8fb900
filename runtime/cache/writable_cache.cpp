#include "runtime/cache/writable_cache.hpp"

#include "runtime/cache/schema.hpp"
#include "runtime/core/error.hpp"

namespace acl_tune {
namespace {

/// An application should not wait much longer for this file than compiling would take.
constexpr std::chrono::seconds kPatience(2);

}  // namespace

WritableCache::WritableCache(const std::filesystem::path& path, std::uint64_t limit)
    : path_(std::filesystem::absolute(path)), limit_(limit) {}

std::optional<Cache> WritableCache::open_to_read() const {
  std::error_code error;
  if (!std::filesystem::exists(path_, error) || std::filesystem::file_size(path_, error) == 0)
    return std::nullopt;
  return Cache::open_to_read(path_, kPatience);
}

void WritableCache::store(const DeviceInfo& device, const ProgramRecord& program) {
  const std::lock_guard lock(mutex_);
  try {
    store_once(device, program);
  } catch (const Damage&) {
    std::filesystem::remove(journal_path(path_));
    std::filesystem::rename(path_, path_.string() + ".damaged");
    store_once(device, program);
  }
}

void WritableCache::store_once(const DeviceInfo& device, const ProgramRecord& program) {
  if (limit_ >= kSmallestCacheBytes) {
    std::filesystem::create_directories(path_.parent_path());
    if (Cache::open_to_write(path_, kPatience).store_evictable_program(device, program, limit_)) return;
  }
  fail(Code::io, "{} has no room for it within its limit of {} bytes", path_.string(), limit_);
}

}  // namespace acl_tune
