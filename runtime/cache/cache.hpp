#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/cache/records.hpp"

namespace acl_tune {

class Database;

/// One SQLite cache file. Each write is one transaction. It serves one thread at a time.
/// An entry that fails its checksum counts as absent, and storing it again repairs it.
class Cache {
 public:
  /// How long to wait for another process's lock.
  static constexpr std::chrono::milliseconds kPatience = std::chrono::minutes(1);

  /// Opening throws Code::bad_cache, and leaves the file as it was, unless it is a cache of a known format.
  static Cache open_to_read(const std::filesystem::path& path,
                            std::chrono::milliseconds patience = kPatience);
  static Cache open_to_read(std::span<const std::byte> bytes);
  /// Creates the file if there is none.
  static Cache open_to_write(const std::filesystem::path& path,
                             std::chrono::milliseconds patience = kPatience);
  Cache(Cache&&) noexcept;
  Cache& operator=(Cache&&) noexcept;
  ~Cache();

  /// Whether a sound binary for the variant is stored for exactly this driver.
  [[nodiscard]] bool has_variant(const Identity& driver, const Variant& variant);
  [[nodiscard]] std::optional<ProgramRecord> program(const Identity& driver, const Variant& variant);
  /// The winner for the driver's hardware model, whichever driver and family version it was tuned with.
  /// The driver's own comes before those of others, and a newer one before an older.
  [[nodiscard]] std::optional<Winner> winner(const Identity& driver, const ProblemKey& problem);
  /// Winners of the same signature on the same hardware model, nearest first.
  [[nodiscard]] std::vector<Winner> nearest_winners(const Identity& driver, const ProblemKey& problem,
                                                    std::size_t count);
  /// winner() of every problem that has one.
  [[nodiscard]] std::vector<Winner> winners(const Identity& driver);
  /// In the order in which they were tried, on exactly this driver and family version.
  [[nodiscard]] std::vector<Trial> trials(const Identity& driver, const ProblemKey& problem,
                                          const std::string& version);
  /// The self-contained text that describes one of a user's kernels.
  [[nodiscard]] std::optional<std::string> description(std::string_view name);
  [[nodiscard]] std::vector<std::string> description_names();

  /// Replaces earlier binaries of its variants, and drops programs that nothing uses any more.
  void store_program(const DeviceInfo& device, const ProgramRecord& program);
  /// The same for a program that the runtime built. To keep the file within `limit` bytes it drops the oldest
  /// of those, and nothing else. False, with the file unchanged, if that does not make room.
  bool store_evictable_program(const DeviceInfo& device, const ProgramRecord& program, std::uint64_t limit);
  /// Replaces the problem's earlier winner on the driver that it was tuned on. Other drivers keep theirs.
  void store_winner(const DeviceInfo& device, const Winner& winner);
  /// Replaces earlier trials of the same choices.
  void store_trials(const DeviceInfo& device, const ProblemKey& problem, const std::string& version,
                    std::span<const Trial> trials);
  /// Replaces the earlier description of that name.
  void store_description(std::string_view name, std::string_view text);

  /// Commits all that `writes` stores, or none of it.
  void store_together(const std::function<void()>& writes);

  /// For the code that reads rows: look-up and maintenance.
  [[nodiscard]] Database& database() { return *database_; }

 private:
  explicit Cache(std::unique_ptr<Database> database);
  std::unique_ptr<Database> database_;
};

}  // namespace acl_tune
