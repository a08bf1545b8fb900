#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "runtime/core/problem.hpp"
#include "tuner/search/search.hpp"

namespace acl_tune {

/// A problem's choices as the points of a search.
class ChoiceSpace {
 public:
  ChoiceSpace(const Problem& problem, const Limits& limits, Breadth breadth);

  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] Choice choice(const Point& point) const;
  /// Empty if the choice has a value that no axis offers. An axis that it lacks counts as 0.
  [[nodiscard]] std::optional<Point> point(const Choice& choice) const;
  [[nodiscard]] bool contains(const Choice& choice) const;
  /// Refers to this object.
  [[nodiscard]] SearchSpace search_space() const;
  /// Up to `most` choices that agree with all of `fixed`, in the order of the axes.
  [[nodiscard]] std::vector<Choice> list(std::size_t most, const Choice& fixed = {}) const;

 private:
  const Problem& problem_;
  Limits limits_;
  Breadth breadth_;
  std::vector<Axis> axes_;
};

}  // namespace acl_tune
