#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/core/plan.hpp"

namespace acl_tune {

/// One dimension of a search space. Numeric values are in rising order.
struct Axis {
  std::string name;
  std::vector<std::string> values;
  bool compiled = false;  ///< Whether it selects the variant. Such an axis is the same on every device.
};

Axis numeric_axis(std::string name, const std::vector<std::int64_t>& values, bool compiled = false);

/// A call with what does not matter for speed removed. Calls with equal keys share one winner.
struct ProblemKey {
  std::string signature;  ///< Operator and types, such as "mul f32 f32 f32". One generic variant serves it.
  std::string pattern;    ///< Broadcasting, aliasing, alignment and the like, as words between spaces.
  std::vector<std::int64_t> extents;  ///< Sizes, whose product grows with the work.

  /// All three as one line.
  [[nodiscard]] std::string text() const;
  bool operator==(const ProblemKey&) const = default;
};

/// How unlike two problems of one signature are, for finding the nearest winner.
double distance(const ProblemKey& a, const ProblemKey& b);

/// How much of a space to offer: what can plausibly win on this kind of device, or all that is distinct.
enum class Breadth { likely, all };

/// The ways to run one valid call. Everything here is a pure function, shared by tuner and runtime.
class Problem {
 public:
  virtual ~Problem() = default;

  [[nodiscard]] const ProblemKey& key() const { return key_; }
  /// Family::version of whatever serves this problem. A winner with another one is stale.
  [[nodiscard]] virtual std::string version() const = 0;

  /// What runs without a winner.
  [[nodiscard]] virtual Choice default_choice(const Limits& limits) const = 0;
  /// A choice whose variant serves every call with this signature.
  [[nodiscard]] virtual Choice generic_choice(const Limits& limits) const = 0;
  /// Bends another problem's winner to this shape and these limits. plan() may still refuse the result.
  [[nodiscard]] virtual Choice adapt(const Choice& choice, const Limits& limits) const = 0;

  /// The search space is the product of these axes, less the points that are not worth_trying().
  [[nodiscard]] std::vector<Axis> space(const Limits& limits) const;
  /// True only for choices that plan() accepts, and for just one of those that mean the same.
  [[nodiscard]] virtual bool worth_trying(const Choice& choice, const Limits& limits,
                                          Breadth breadth) const = 0;

  /// The variant that a choice's compiled axes name, whatever the shape; empty if there is none.
  [[nodiscard]] virtual std::optional<Variant> variant(const Choice& choice) const = 0;
  /// Empty if the choice is illegal here. Safe on any choice, since it may come from a damaged file.
  [[nodiscard]] std::optional<Plan> plan(const Choice& choice, const Limits& limits) const;

 protected:
  [[nodiscard]] virtual std::vector<Axis> axes(const Limits& limits) const = 0;
  /// Need not check the launches against the limits: plan() does.
  [[nodiscard]] virtual std::optional<Plan> make_plan(const Choice& choice, const Limits& limits) const = 0;

  ProblemKey key_;
};

/// One partial choice, holding only the compiled axes, for each variant that can serve the problem.
std::vector<Choice> variant_choices(const Problem& problem);

}  // namespace acl_tune
