#pragma once

#include <acl_tune/call.hpp>

#include <array>
#include <cstdint>

#include "runtime/core/tensor.hpp"

namespace acl_tune {

/// The bytes of a buffer that a view touches: `width` of them at `first` plus any sum of the steps.
struct Footprint {
  /// Adds `bytes` between 0 and `count` times.
  struct Step {
    std::int64_t bytes = 0;
    std::int64_t count = 0;

    bool operator==(const Step&) const = default;
  };

  std::int64_t first = 0;
  std::int64_t end = 0;  ///< One past the last byte.
  std::int64_t width = 0;
  std::array<Step, kMaxRank> steps = {};
};

Footprint footprint(const Tensor& tensor);
/// The first `bytes` of a buffer.
Footprint footprint(std::int64_t bytes);

/// Whether two views share a byte when the buffer of `b` starts `distance` bytes after that of `a`. Exact,
/// except that strides too tangled to settle in about a million steps count as sharing. Does not allocate.
bool share_bytes(const Footprint& a, const Footprint& b, std::int64_t distance);

}  // namespace acl_tune
