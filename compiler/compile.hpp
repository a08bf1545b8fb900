#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compiler/device.hpp"
#include "compiler/process/worker.hpp"
#include "compiler/session.hpp"

namespace acl_tune {

struct VariantFilter {
  std::optional<Workload> workload;  ///< Without one, every built-in operator.
  std::string op;                    ///< If not empty, only this operator.
};

/// The variants that pass the filter, whatever the device. Rejects a filter that matches nothing.
std::vector<Variant> list_variants(const VariantFilter& filter);

struct CompileOptions {
  VariantFilter filter;
  Shard shard;
  WorkerOptions workers;
};

struct CompileSummary {
  std::size_t built = 0;
  std::size_t present = 0;  ///< In the cache already.
  std::vector<Unbuilt> skipped;
  std::vector<Unbuilt> failed;
  bool stopped = false;  ///< By the deadline, with some variants left.
};

/// Builds the variants that the cache lacks, and stores each program as it comes. Bad input is rejected
/// before the cache is opened.
CompileSummary compile(const Device& device, const std::filesystem::path& cache,
                       const CompileOptions& options, const Reporter& reporter = {});

}  // namespace acl_tune
