#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/build_job.hpp"
#include "runtime/formats/workload.hpp"
#include "tuner/measure/runner.hpp"

namespace acl_tune {

/// Judges what calls make of one case's awkward values, inside a worker.
class Examiner {
 public:
  Examiner(PlanRunners& runners, const Case& item);

  /// Makes one call on freshly poisoned buffers, and describes what is wrong with them afterwards.
  std::optional<std::string> find_error(const Runner& run);
  /// What the results are compared with.
  [[nodiscard]] std::string standard() const;

 private:
  PlanRunners& runners_;
  Scratch scratch_;
  std::string right_result_;  ///< The digest of buffers that passed, which spares the reference.
};

/// Runs the variant out of the program on a small call that it can serve, and throws if the result is wrong.
void check_variant(PlanRunners& runners, const cl::Program& program, const Variant& variant, const Use& use);

}  // namespace acl_tune
