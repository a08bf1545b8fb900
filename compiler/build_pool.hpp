#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "compiler/build_job.hpp"
#include "compiler/process/worker.hpp"
#include "runtime/cache/records.hpp"

namespace acl_tune {

struct BuildResult {
  ProgramRecord program;           ///< After a failure, its one variant is the culprit.
  std::optional<Outcome> failure;  ///< Empty if the program was built.
  std::string detail;              ///< Why it failed, or what fell short.
  bool launch_failed = false;      ///< It was built, but one of its uses hung, crashed or was wrong.
};

/// How a failed reply is recorded.
Outcome outcome_of(const Reply& reply);

/// Builds programs in worker processes, several at once.
class BuildPool {
 public:
  using Callback = std::function<void(const BuildResult&)>;

  explicit BuildPool(WorkerSite& site);
  BuildPool(const BuildPool&) = delete;
  BuildPool& operator=(const BuildPool&) = delete;
  ~BuildPool();

  /// Starts at once if a worker is free. A program that fails is split until the culprit is found, so wait()
  /// may call `done` several times; between them, those calls cover each variant once.
  void submit(BuildJob job, Callback done);
  /// Returns when every job is done, and so when no builder can disturb a measurement.
  void wait();
  /// Ends the jobs that build candidates, without calling back.
  void drop_candidates();

  [[nodiscard]] std::size_t jobs() const { return slots_.size(); }

 private:
  struct Task {
    BuildJob job;
    Callback done;
    std::string trouble;  ///< Why a native binary became a plain one.
  };
  struct Slot {
    explicit Slot(WorkerSite& site) : worker(site) {}

    Worker worker;
    std::optional<Task> task;
    std::size_t served = 0;
  };

  void dispatch();
  void conclude(Task task, Reply reply);

  double timeout_;
  std::deque<Slot> slots_;
  std::deque<Task> waiting_;
};

}  // namespace acl_tune
