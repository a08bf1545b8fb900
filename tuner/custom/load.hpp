#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

#include "runtime/formats/workload.hpp"

namespace acl_tune {

/// What a file asks to have tuned. Only T1 has budgets.
struct TuningTask {
  Workload workload;
  std::optional<double> seconds;
  std::optional<std::size_t> candidates;
};

/// Reads a workload, a T1 file, or one kernel's description, which is a case at its example dimensions.
/// Unlike read_workload(), it also rejects mistakes in what only the tool reads of a description.
TuningTask load_task(const std::filesystem::path& path);

inline Workload load_workload(const std::filesystem::path& path) { return load_task(path).workload; }

}  // namespace acl_tune
