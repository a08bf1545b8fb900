#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/formats/workload.hpp"
#include "tests/support/random_call.hpp"
#include "tuner/reference/scratch.hpp"

namespace acl_tune::test {

/// From $ACL_TUNE_TEST_EFFORT. `small` suits a simulator. `full` adds every local size, which is cheap
/// except on a driver that compiles again for each.
enum class Effort { small, normal, full };
Effort effort();

template <typename T>
T by_effort(T small, T normal, T full) {
  return effort() == Effort::small ? small : effort() == Effort::normal ? normal : full;
}

/// From $ACL_TUNE_TEST_SEED; 1 by default.
std::uint64_t test_seed();

/// The built-in operations and the copy.
std::vector<OperationPtr> all_operations();

/// Every variant that the device supports, in the programs that all tests share. A driver's own cache then
/// serves one test with what another has compiled.
const std::vector<std::vector<Variant>>& programs();
std::optional<std::size_t> program_of(const Variant& variant);

/// The limits of the device under test, as if it were of this kind.
Limits limits_as(DeviceKind kind);

/// Completes a call of a built-in operator.
Case builtin_case(const Call& call);

/// A complete call with its data, ready to be run with any choice.
class Trial {
 public:
  Trial(const Case& test_case, Fill fill, std::uint64_t seed = test_seed());

  [[nodiscard]] const Problem& problem() const { return *problem_; }
  Scratch& scratch() { return scratch_; }

  /// Runs the choice, which must be legal, and judges the result.
  testing::AssertionResult is_right(const Choice& choice, const Limits& limits);
  /// The same for the choices that an untuned application may get: the default and the generic one, of a
  /// GPU and of a CPU. `also` then looks at the buffers after each.
  void expect_right_untuned(const std::function<void(const std::vector<Bytes>&)>& also = {});
  /// The same for each variant that serves the call.
  void expect_right_with_every_variant();

 private:
  Case case_;
  std::unique_ptr<Problem> problem_;
  Fill fill_;
  std::uint64_t seed_;
  Scratch scratch_;
  std::vector<Bytes> after_;
};

/// `choice` with its other axes drawn at random, if that soon gives a legal one. Below full effort, the local
/// size stays.
Choice with_random_settings(const Problem& problem, const Choice& choice, const Limits& limits,
                            const Draw& draw);

}  // namespace acl_tune::test
