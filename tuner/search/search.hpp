#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace acl_tune {

/// For each axis, the index of one of its values.
using Point = std::vector<std::size_t>;

struct SearchSpace {
  /// Each axis's values. An axis of numbers is ordered; any other is a set of categories.
  std::vector<std::vector<std::string>> axes;
  /// The constraints. Without it every point is legal.
  std::function<bool(const Point&)> legal;
  /// Every legal point, if they are known. That spares looking for a few of them in a large grid.
  std::optional<std::vector<Point>> listed{};
};

/// Finds a point of low cost in few evaluations. It knows nothing of what is being measured.
class Search {
 public:
  /// How dear it is to evaluate a point just now, in any unit above 0.
  using Effort = std::function<double(const Point&)>;

  Search(SearchSpace space, std::uint64_t seed);
  ~Search();

  /// The legal point that promises most for its effort, and that was neither proposed nor recorded
  /// before. Empty when there is none left.
  std::optional<Point> propose(const Effort& effort = {});
  /// Any point may be recorded, proposed or not, and again to correct it. No cost means that it failed.
  void record(const Point& point, std::optional<double> cost);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace acl_tune
