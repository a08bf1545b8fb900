#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runtime/formats/workload.hpp"

namespace acl_tune {

struct PruneOptions {
  /// Keep only the winners and programs that its cases use, and the generic variant of each.
  std::optional<Workload> workload;
  std::string device;          ///< Keep only the devices that match; see matching_devices().
  std::string without_device;  ///< Drop those that match.
  bool keep_trials = false;
  bool salvage = false;  ///< Leave out what is damaged, instead of refusing the input.
};

/// Rejects options that would leave nothing. Returns what salvaging left out.
std::vector<std::string> prune_cache(const std::filesystem::path& input, const std::filesystem::path& output,
                                     const PruneOptions& options);

}  // namespace acl_tune
