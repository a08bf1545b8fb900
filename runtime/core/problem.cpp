#include "runtime/core/problem.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "runtime/core/error.hpp"
#include "runtime/core/tensor.hpp"

namespace acl_tune {
namespace {

constexpr int kMaxBatchModifier = 3;

bool fits(const Launch& launch, const Limits& limits) {
  std::int64_t group_size = 1;
  for (std::size_t axis = 0; axis < launch.local.size(); ++axis) {
    const std::int64_t local = launch.local[axis];
    if (local < 1 || local > limits.max_group_extent[axis]) return false;
    if (launch.global[axis] < 1 || launch.global[axis] % local != 0) return false;
    if (__builtin_mul_overflow(group_size, local, &group_size)) return false;
  }
  return group_size <= limits.max_group_size && local_memory_bytes(launch) <= limits.local_memory;
}

std::set<std::string_view> words(std::string_view text) {
  std::set<std::string_view> result;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(' ', start), text.size());
    result.insert(text.substr(start, end - start));
    start = end + 1;
  }
  return result;
}

}  // namespace

Axis numeric_axis(std::string name, const std::vector<std::int64_t>& values, bool compiled) {
  Axis axis{std::move(name), {}, compiled};
  for (const std::int64_t value : values) axis.values.push_back(std::to_string(value));
  return axis;
}

std::string ProblemKey::text() const { return signature + " | " + pattern + " | " + to_text(extents); }

double distance(const ProblemKey& a, const ProblemKey& b) {
  // A differing word of the pattern counts like a size that is four times larger.
  constexpr double kWordWeight = 2;
  double total = 0;
  if (a.pattern != b.pattern) {
    const auto ours = words(a.pattern);
    const auto theirs = words(b.pattern);
    const auto shared = std::ranges::count_if(ours, [&](auto word) { return theirs.contains(word); });
    total += kWordWeight * static_cast<double>(std::max(std::ssize(ours), std::ssize(theirs)) - shared);
  }
  const auto log_extent = [](const ProblemKey& key, std::size_t i) {
    return i < key.extents.size() ? std::log2(static_cast<double>(key.extents[i])) : 0.0;
  };
  double size_gap = 0;
  for (std::size_t i = 0; i < std::max(a.extents.size(), b.extents.size()); ++i) {
    const double gap = log_extent(a, i) - log_extent(b, i);
    total += std::abs(gap) / 2;
    size_gap += gap;
  }
  return total + std::abs(size_gap) / 2;
}

std::vector<Axis> Problem::space(const Limits& limits) const {
  std::vector<Axis> result = axes(limits);
  if (limits.batch_modifier) {
    std::vector<std::int64_t> modifiers;
    for (int value = -kMaxBatchModifier; value <= kMaxBatchModifier; ++value) modifiers.push_back(value);
    result.push_back(numeric_axis("batch_modifier", modifiers));
  }
  return result;
}

std::optional<Plan> Problem::plan(const Choice& choice, const Limits& limits) const {
  std::optional<Plan> plan = make_plan(choice, limits);
  if (!plan || !plan->variant.why_unsupported(limits).empty()) return std::nullopt;
  if (plan->workspace_bytes > limits.max_allocation) return std::nullopt;
  if (!std::ranges::all_of(plan->launches, [&](const Launch& launch) { return fits(launch, limits); })) {
    return std::nullopt;
  }
  const std::int64_t modifier = limits.batch_modifier ? choice.number("batch_modifier") : 0;
  if (modifier < -kMaxBatchModifier || modifier > kMaxBatchModifier) return std::nullopt;
  plan->batch_modifier = static_cast<int>(modifier);
  return plan;
}

std::vector<Choice> variant_choices(const Problem& problem) {
  constexpr double kMostCombinations = 1 << 21;
  std::vector<Axis> axes = problem.space(Limits{});
  std::erase_if(axes, [](const Axis& axis) { return !axis.compiled; });
  double combinations = 1;
  for (const Axis& axis : axes) combinations *= static_cast<double>(axis.values.size());
  if (combinations > kMostCombinations) {
    reject("{} has {:.3g} combinations of values; at most {} can be listed", problem.key().signature,
           combinations, kMostCombinations);
  }
  std::vector<Choice> choices;
  Choice choice;
  for (std::size_t number = 0; static_cast<double>(number) < combinations; ++number) {
    std::size_t rest = number;
    for (auto axis = axes.rbegin(); axis != axes.rend(); rest /= axis++->values.size()) {
      choice.set(axis->name, axis->values[rest % axis->values.size()]);
    }
    if (problem.variant(choice)) choices.push_back(choice);
  }
  return choices;
}

}  // namespace acl_tune
