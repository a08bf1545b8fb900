#pragma once

#include <acl_tune/context.hpp>

#include <optional>
#include <string>
#include <vector>

#include "compiler/device.hpp"
#include "compiler/session.hpp"
#include "tuner/reference/scratch.hpp"

// Workloads run through the public API, as an application would run them.
namespace acl_tune {

struct CaseTimes {
  std::string name;
  Selection selection;
  std::int64_t bytes = 0;
  Timing time;
  std::optional<Timing> default_time;  ///< Empty if strict mode lacks the default's binary.
  Timing copy_time;
};

struct BenchResult {
  double startup_ms = 0;  ///< Opening the cache, configuring, and what first calls take beyond second ones.
  std::size_t source_builds = 0;
  std::vector<CaseTimes> cases;
};

/// Times each case beside its untuned default and a plain copy, taking their batches in turn.
BenchResult bench(const OpenDevice& device, const Workload& workload, Options options,
                  const Reporter& reporter = {});

struct RunResult {
  Selection selection;
  std::size_t source_builds = 0;
  std::vector<Bytes> outputs;
};

/// Makes one call. Inputs and outputs are dense, row-major elements, whatever the case's strides.
RunResult run_case(const OpenDevice& device, const Case& item, const std::vector<Bytes>& inputs,
                   const Options& options);

}  // namespace acl_tune
