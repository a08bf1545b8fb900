#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "runtime/core/tensor.hpp"

namespace acl_tune::kernel {

/// The structure of that name in kernels/cl/convert.h.
struct Quantizer {
  float factor = 0;
  float zero_point = 0;
  std::int32_t lowest = 0;
  std::int32_t highest = 0;

  /// The factor is kept finite and normal, so that neither 0 nor infinity times it is NaN.
  static Quantizer to(const Tensor& output, double factor) {
    using Float = std::numeric_limits<float>;
    return {static_cast<float>(std::clamp<double>(factor, Float::min(), Float::max())),
            static_cast<float>(output.zero_point), static_cast<std::int32_t>(acl_tune::lowest(output.dtype)),
            static_cast<std::int32_t>(acl_tune::highest(output.dtype))};
  }

  /// The kernel rounds ties to even. A slightly larger factor moves them away from zero first.
  static Quantizer rounding_away_to(const Tensor& output, double factor) {
    return to(output, factor * (1 + 0x1p-23));
  }
};

}  // namespace acl_tune::kernel
