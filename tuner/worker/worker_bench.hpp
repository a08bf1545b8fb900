#pragma once

#include <map>
#include <set>
#include <string>

#include "compiler/device.hpp"
#include "runtime/formats/workload.hpp"
#include "tuner/worker/candidate_builds.hpp"

namespace acl_tune {

/// Thrown if a case's buffers cannot be set up, whatever the candidate.
struct SetupFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The real test bench. A pool builds, and one more worker times and checks while the pool is idle.
class WorkerBench : public TestBench {
 public:
  WorkerBench(const Device& device, WorkerSite& site, BuildPool& pool);

  /// The problem must outlive this.
  void select(const Case& item, const Problem& problem);

  [[nodiscard]] double now() const override { return seconds_now(); }
  [[nodiscard]] double effort(const Choice& choice) const override;
  void order(const Choice& choice) override;
  [[nodiscard]] std::size_t appetite() const override;
  void prepare() override;
  double time(const Choice& choice, Batch batch) override;
  std::string check(const Choice& choice) override;
  bool finish_by(double end, const std::function<void()>& work) override;

  /// Of the fastest copy of the case's bytes; empty if that fails.
  Timing time_copy();

  /// Whether the choice failed only because its kernel takes no groups of that size, which is no fault.
  [[nodiscard]] bool is_too_large(const Choice& choice) const { return too_large_.contains(choice); }
  [[nodiscard]] std::size_t launch_shapes(const Variant& variant) const {
    return builds_.launch_shapes(variant);
  }
  [[nodiscard]] const std::vector<std::string>& compiler_casualties() const { return builds_.casualties(); }

 private:
  using LocalSize = std::array<std::int64_t, 3>;

  [[nodiscard]] Plan plan_of(const Choice& choice) const;
  void settle_kernel_standard();
  Message examine(const Choice& choice, const Message& request);
  void load_case();
  /// Waits for the timer until the deadline, and replaces it if it does not answer well.
  void drop_reply(Stage stage);
  void load_candidate(const Choice& choice, const Plan& plan);
  Message run_candidate(const Choice& choice, const Message& request, Stage stage);
  Message call(const Message& request, Stage stage, double launch_seconds);
  [[nodiscard]] double launch_limit(const Plan& plan) const;

  const Device& device_;
  WorkerSite& site_;
  BuildPool& pool_;
  double timeout_;
  CandidateBuilds builds_;
  Worker timer_;
  std::size_t loads_ = 0;         ///< Of candidates, since the timer started.
  std::optional<Stage> awaited_;  ///< The first stage of the request that the timer is working on.
  bool copy_kernels_ = true;
  std::map<LocalSize, int> hangs_;
  std::set<LocalSize> sound_sizes_;

  const Problem* problem_ = nullptr;
  const Description* kernel_ = nullptr;  ///< If the case is a user's kernel.
  std::string standard_;                 ///< What that is checked against, once it is settled.
  std::set<Choice> timed_;
  std::map<Choice, double> checked_us_;  ///< Of those that have been checked and not yet timed.
  double fastest_us_ = kForever;
  std::string case_text_;
  bool case_loaded_ = false;
  std::set<Choice> loaded_;
  std::set<Choice> too_large_;
  double slowest_us_ = 0;
};

}  // namespace acl_tune
