#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/cache/cache.hpp"

// Everything in a cache, in an order that depends only on the contents. Damaged entries are left out:
// refuse_damage() tells whether there were any.
namespace acl_tune {

/// One driver on one hardware model.
struct CachedDevice {
  std::string id;
  DeviceInfo info;
  bool hints_only = false;  ///< Pruned away, but for winners that another driver of its model still uses.

  /// For people: name, driver version and process ABI.
  [[nodiscard]] std::string label() const;
};

struct CachedVariant {
  std::string family;
  Settings options;
  std::string source_hash;
  std::string binary_id;  ///< Equal for the variants of one program.
};

/// What is known of one problem, at one family version, on one driver.
struct CachedTuning {
  ProblemKey problem;
  std::string version;
  std::optional<Winner> winner;  ///< Empty if the search was interrupted, or its winner has been replaced.
  std::vector<Trial> trials;
};

struct DeviceCounts {
  std::int64_t variants = 0;
  std::int64_t programs = 0;
  std::int64_t binary_bytes = 0;  ///< Compressed.
  std::int64_t winners = 0;
  std::int64_t trials = 0;
};

std::vector<CachedDevice> cached_devices(Cache& cache);
/// `wanted` is an index in `devices`, the start of an id, or part of a label in any letter case. Empty
/// matches all. Rejects anything else that matches none.
std::vector<CachedDevice> matching_devices(const std::vector<CachedDevice>& devices, std::string_view wanted);

DeviceCounts count_contents(Cache& cache, const CachedDevice& device);
std::vector<CachedVariant> cached_variants(Cache& cache, const CachedDevice& device);
/// One at a time, since all the trials of a fleet need not fit in memory.
void for_each_tuning(Cache& cache, const CachedDevice& device,
                     const std::function<void(const CachedTuning&)>& visit);

std::int64_t file_bytes(Cache& cache);

/// Throws Code::bad_cache if anything read since the last call was damaged.
void refuse_damage(Cache& cache);

}  // namespace acl_tune
