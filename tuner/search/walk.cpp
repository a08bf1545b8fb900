#include "tuner/search/walk.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>

namespace acl_tune {
namespace {

Point random_point(const std::vector<std::size_t>& sizes, std::mt19937_64& random) {
  Point point;
  for (const std::size_t size : sizes) point.push_back(draw(random, size));
  return point;
}

bool reaches_every_point(const Point& stride, const std::vector<std::size_t>& sizes) {
  return std::ranges::all_of(sizes, [&](std::uint64_t modulus) {
    std::uint64_t remainder = 0;
    for (std::size_t axis = sizes.size(); axis-- > 0;)
      remainder = (remainder * sizes[axis] + stride[axis]) % modulus;
    return std::gcd(remainder, modulus) == 1;
  });
}

}  // namespace

Walk::Walk(std::vector<std::size_t> sizes, std::mt19937_64& random)
    : sizes_(std::move(sizes)), finished_(std::ranges::count(sizes_, 0U) > 0) {
  if (finished_) return;
  point_ = start_ = random_point(sizes_, random);
  do {
    stride_ = random_point(sizes_, random);
  } while (!reaches_every_point(stride_, sizes_));
}

void Walk::advance() {
  std::size_t carry = 0;
  for (std::size_t axis = 0; axis < sizes_.size(); ++axis) {
    point_[axis] += stride_[axis] + carry;
    carry = point_[axis] >= sizes_[axis] ? 1 : 0;
    point_[axis] -= carry * sizes_[axis];
  }
  finished_ = point_ == start_;
}

}  // namespace acl_tune
