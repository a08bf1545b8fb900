#include "tuner/space.hpp"

#include <algorithm>
#include <cstdint>

namespace acl_tune {

ChoiceSpace::ChoiceSpace(const Problem& problem, const Limits& limits, Breadth breadth)
    : problem_(problem), limits_(limits), breadth_(breadth), axes_(problem.space(limits)) {}

Choice ChoiceSpace::choice(const Point& point) const {
  Choice result;
  for (std::size_t i = 0; i < axes_.size(); ++i) result.set(axes_[i].name, axes_[i].values[point[i]]);
  return result;
}

std::optional<Point> ChoiceSpace::point(const Choice& choice) const {
  Point result;
  for (const Axis& axis : axes_) {
    const std::string_view value = choice.values().contains(axis.name) ? choice.word(axis.name) : "0";
    const auto found = std::ranges::find(axis.values, value);
    if (found == axis.values.end()) return std::nullopt;
    result.push_back(static_cast<std::size_t>(found - axis.values.begin()));
  }
  return result;
}

bool ChoiceSpace::contains(const Choice& choice) const {
  return problem_.worth_trying(choice, limits_, breadth_);
}

SearchSpace ChoiceSpace::search_space() const {
  SearchSpace space{{}, [this](const Point& point) { return contains(choice(point)); }};
  for (const Axis& axis : axes_) space.axes.push_back(axis.values);
  return space;
}

std::vector<Choice> ChoiceSpace::list(std::size_t most, const Choice& fixed) const {
  // With the compiled axes first, settings that name no variant are dropped with all that could follow them.
  std::vector<Axis> open = axes_;
  std::erase_if(open, [&](const Axis& axis) { return fixed.values().contains(axis.name); });
  const auto launch_axes = std::stable_partition(open.begin(), open.end(), std::mem_fn(&Axis::compiled));
  std::vector<Choice> found;
  Choice partial = fixed;
  const std::function<void(std::vector<Axis>::iterator)> fill_from = [&](auto axis) {
    if (axis == launch_axes && !problem_.variant(partial)) return;
    if (axis == open.end()) {
      if (contains(partial)) found.push_back(partial);
      return;
    }
    for (std::size_t i = 0; i < axis->values.size() && found.size() < most; ++i) {
      partial.set(axis->name, axis->values[i]);
      fill_from(axis + 1);
    }
  };
  fill_from(open.begin());
  return found;
}

}  // namespace acl_tune
