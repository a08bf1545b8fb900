#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace acl_tune::reference {

/// SplitMix64: the same numbers with every standard library, at about a nanosecond each.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t mixed = state_ += 0x9e37'79b9'7f4a'7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58'476d'1ce4'e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d0'49bb'1331'11eb;
    return mixed ^ (mixed >> 31);
  }

  double uniform(double low, double high) {
    return low + (high - low) * 0x1p-53 * static_cast<double>(static_cast<std::int64_t>(bits() >> 11));
  }
  /// Both ends included.
  std::int64_t integer(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(bits() % static_cast<std::uint64_t>(high - low + 1));
  }
  bool one_in(int count) { return integer(1, count) == 1; }
  double sign() { return static_cast<double>(static_cast<int>(bits() & 2) - 1); }

  template <typename Items>
  auto pick(const Items& items) {
    return *(items.begin() + static_cast<std::ptrdiff_t>(bits() % items.size()));
  }
  template <typename Item>
  Item pick(std::initializer_list<Item> items) {
    return items.begin()[bits() % items.size()];
  }

 private:
  std::uint64_t state_;
};

}  // namespace acl_tune::reference
