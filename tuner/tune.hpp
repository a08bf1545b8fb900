#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compiler/device.hpp"
#include "compiler/process/worker.hpp"
#include "compiler/session.hpp"

namespace acl_tune {

struct TuneOptions {
  std::string mode = "normal";
  bool again = false;  ///< Ignore earlier trials, and search even for problems that have a winner.
  std::uint64_t seed = 0;
  std::optional<std::size_t> most_candidates;  ///< For each problem, whatever the mode and the budget.
  Shard shard;
  WorkerOptions workers;  ///< The time until their deadline is the budget.
};

/// What became of one problem, and so of all the cases that pose it.
struct ProblemResult {
  enum class State {
    waiting,  ///< The budget or an interruption came first.
    tuned,
    kept,  ///< The cache had its winner already.
    failed,
  };

  std::vector<std::string> cases;
  std::int64_t bytes = 0;  ///< Read and written by one call.
  State state = State::waiting;
  std::optional<Winner> winner;
  std::size_t tried = 0;        ///< Candidates, in this run.
  std::vector<Trial> failures;  ///< Likewise.
  double drift = 0;             ///< See Decision::drift.
  std::string error;
};

struct TuneSummary {
  std::vector<ProblemResult> problems;  ///< In the order of the workload.
  std::vector<Unbuilt> unbuilt;         ///< Needed variants, and any on which the compiler crashed or hung.
  bool serves_workload = false;         ///< Whether every case now runs in strict mode.
  double drift =
      0;  ///< How much slower the first problem's default ran at the end of the run, as a fraction.
};

/// Tunes the workload's problems, and stores trials, binaries and winners as they come. It takes up whatever
/// an earlier run left unfinished. Bad input is rejected before the cache is opened.
TuneSummary tune(const Device& device, const Workload& workload, const std::filesystem::path& cache,
                 const TuneOptions& options, const Reporter& reporter = {});

}  // namespace acl_tune
