#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/build_pool.hpp"
#include "tuner/test_bench.hpp"

namespace acl_tune {

/// The programs of candidates, built ahead in a pool and shared between problems.
class CandidateBuilds {
 public:
  CandidateBuilds(const DeviceInfo& device, BuildPool& pool);

  [[nodiscard]] double effort(const Plan& plan) const;
  void order(const Plan& plan, Use use);
  /// Starts on what was ordered. The pool's wait() completes it.
  void submit();
  /// Builds it if need be. Throws CandidateFailure if the variant does not build.
  std::shared_ptr<const ProgramRecord> program(const Variant& variant);

  /// Whether the plan's first launch will compile nothing.
  [[nodiscard]] bool launches_at_once(const Plan& plan) const;
  /// For how many launch shapes the driver has compiled the variant.
  [[nodiscard]] std::size_t launch_shapes(const Variant& variant) const;
  /// Called for each problem, since builders stop launching once that has gone wrong.
  void resume_launching() { launching_ = specialises_; }
  /// The variants on which the compiler crashed or hung.
  [[nodiscard]] const std::vector<std::string>& casualties() const { return casualties_; }

 private:
  struct Build {
    std::shared_ptr<const ProgramRecord> program;  ///< Null until it is built.
    std::optional<CandidateFailure> failure;
  };

  [[nodiscard]] std::size_t new_shapes(const Plan& plan) const;
  void submit(BuildJob job);
  void accept(const BuildResult& result);

  BuildPool& pool_;
  bool specialises_;  ///< Whether each launch shape is a compile.
  bool launching_;
  std::map<std::string, Build> builds_;  ///< By variant.
  std::deque<std::shared_ptr<const ProgramRecord>> oldest_first_;
  std::set<std::string> shapes_;
  BuildJob ordered_{Purpose::candidate};
  std::vector<std::string> casualties_;
};

}  // namespace acl_tune
