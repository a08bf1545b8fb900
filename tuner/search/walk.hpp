#pragma once

#include <cstddef>
#include <random>
#include <vector>

#include "tuner/search/search.hpp"

namespace acl_tune {

/// A number below `count`. Unlike the standard distributions, it is the same in every standard library.
inline std::size_t draw(std::mt19937_64& random, std::size_t count) {
  return static_cast<std::size_t>(random() % count);
}

/// Visits each point of a grid once, in a scattered order, in constant memory.
class Walk {
 public:
  Walk(std::vector<std::size_t> sizes, std::mt19937_64& random);

  [[nodiscard]] bool finished() const { return finished_; }
  [[nodiscard]] const Point& point() const { return point_; }
  void advance();
  void finish() { finished_ = true; }

 private:
  // Points are numbers with one digit for each axis. Adding a stride that shares no factor with the grid's
  // size reaches all of them, and digits cannot overflow however large the grid is.
  std::vector<std::size_t> sizes_;
  Point start_;
  Point stride_;
  Point point_;
  bool finished_;
};

}  // namespace acl_tune
