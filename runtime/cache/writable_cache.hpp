#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>

#include "runtime/cache/cache.hpp"

namespace acl_tune {

/// The file that keeps what the runtime had to compile. It is made on the first store. Any thread may use it.
class WritableCache {
 public:
  WritableCache(const std::filesystem::path& path, std::uint64_t limit);

  /// What earlier runs stored; empty if there is no file yet.
  [[nodiscard]] std::optional<Cache> open_to_read() const;
  /// Throws if the program was not stored. A damaged file is renamed to NAME.damaged and started afresh.
  void store(const DeviceInfo& device, const ProgramRecord& program);

 private:
  void store_once(const DeviceInfo& device, const ProgramRecord& program);

  std::filesystem::path path_;
  std::uint64_t limit_;
  std::mutex mutex_;
};

}  // namespace acl_tune
