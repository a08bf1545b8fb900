#pragma once

#include <memory>
#include <span>
#include <vector>

#include "tuner/tune.hpp"

namespace acl_tune {

/// One distinct problem of a workload.
struct Topic {
  const Case* item;  ///< The first case that poses it.
  std::unique_ptr<Problem> problem;
  double weight = 0;   ///< Of all those cases.
  double call_us = 0;  ///< What one call takes: a guess from its size, until it is measured.
  ProblemResult result;

  [[nodiscard]] double load() const { return weight * call_us; }
};

/// The shard's distinct problems, in the order of the workload, which must outlive them.
std::vector<Topic> make_agenda(const Workload& workload, const Limits& limits, const Shard& shard);

/// Heaviest first.
void sort_by_load(std::vector<Topic*>& topics);

/// The part of the time left that is due to the first of the topics.
double share_of_first(std::span<Topic* const> topics);

/// Replaces guesses with a measurement each. `measure` may leave out any by returning 0; the guesses for
/// those are scaled like the others turned out.
void survey(std::span<Topic* const> topics, const std::function<double(const Topic&)>& measure);

}  // namespace acl_tune
