#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/cache/records.hpp"

namespace acl_tune {

/// One SQLite cache file. Each write is one transaction. It serves one thread at a time.
class Cache {
 public:
  /// Opening throws Code::bad_cache, and leaves the file as it was, unless it is a cache of a known format.
  static Cache open_to_read(const std::filesystem::path& path);
  static Cache open_to_read(std::span<const std::byte> bytes);
  /// Creates the file if there is none.
  static Cache open_to_write(const std::filesystem::path& path);
  Cache(Cache&&) noexcept;
  Cache& operator=(Cache&&) noexcept;
  ~Cache();

  /// Whether a sound binary for the variant is stored for exactly this driver.
  [[nodiscard]] bool has_variant(const Identity& driver, const Variant& variant);
  [[nodiscard]] std::optional<ProgramRecord> program(const Identity& driver, const Variant& variant);
  /// The winner for the driver's hardware model, whichever driver and family version it was tuned with.
  [[nodiscard]] std::optional<Winner> winner(const Identity& driver, const ProblemKey& problem);
  /// Winners of the same signature on the same hardware model, nearest first.
  [[nodiscard]] std::vector<Winner> nearest_winners(const Identity& driver, const ProblemKey& problem,
                                                    std::size_t count);
  /// Every winner for the driver's hardware model.
  [[nodiscard]] std::vector<Winner> winners(const Identity& driver);
  /// In the order in which they were tried, on exactly this driver and family version.
  [[nodiscard]] std::vector<Trial> trials(const Identity& driver, const ProblemKey& problem,
                                          const std::string& version);

  /// Replaces earlier binaries of its variants, and drops programs that nothing uses any more.
  void store_program(const DeviceInfo& device, const ProgramRecord& program);
  /// Replaces the problem's earlier winner.
  void store_winner(const DeviceInfo& device, const Winner& winner);
  /// Replaces earlier trials of the same choices.
  void store_trials(const DeviceInfo& device, const ProblemKey& problem, const std::string& version,
                    std::span<const Trial> trials);

 private:
  struct State;
  explicit Cache(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace acl_tune
