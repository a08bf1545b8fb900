#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "tuner/reference/formats.hpp"

namespace acl_tune::reference {

/// What one element may be before the last rounding: any value from `low` to `high`, and perhaps NaN.
struct Allowed {
  double low = kInfinity;  ///< Above `high` if no number will do.
  double high = -kInfinity;
  bool nan = false;

  static Allowed anything() { return {-kInfinity, kInfinity, true}; }
  static Allowed exactly(double value) {
    return std::isnan(value) ? Allowed{kInfinity, -kInfinity, true} : Allowed{value, value};
  }
  /// An infinity or NaN has no error.
  static Allowed near(double value, double error) {
    return std::isfinite(value) ? Allowed{value - error, value + error} : exactly(value);
  }

  [[nodiscard]] bool has_numbers() const { return low <= high; }

  void include(const Allowed& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    nan = nan || other.nan;
  }
};

/// The stored values that a quantised output may take.
class Quantizer {
 public:
  explicit Quantizer(const Tensor& output)
      : zero_point_(output.zero_point),
        lowest_(static_cast<double>(lowest(output.dtype))),
        highest_(static_cast<double>(highest(output.dtype))) {}

  /// `steps` is the real result over the output's scale, and `terms` the size of what was summed to make it.
  /// The range takes in the half step of the rounding, so it holds exactly the right integers.
  Allowed operator()(double steps, double terms) const {
    const double reach = 0.5 + std::min(0.5, 1.0 / 64 + 8 * kU * (terms + std::abs(zero_point_)));
    return saturated(steps - reach, steps + reach);
  }

  [[nodiscard]] Allowed saturated(double fewest_steps, double most_steps) const {
    return {std::min(std::max(fewest_steps + zero_point_, lowest_), highest_),
            std::min(std::max(most_steps + zero_point_, lowest_), highest_)};
  }

 private:
  double zero_point_;
  double lowest_;
  double highest_;
};

/// The real value of a stored one. Exact in double precision.
inline double real_value(const Tensor& tensor, double stored) {
  return tensor.scale.value_or(1) * (stored - tensor.zero_point);
}

/// Whether `got` is the rounding of an allowed value, or an F32 subnormal flushed to zero.
inline bool accepts(DataType type, const Allowed& allowed, double got) {
  if (rounded(type, allowed.low) <= got && got <= rounded(type, allowed.high)) return true;
  if (std::isnan(got)) return allowed.nan;
  return type == DataType::f32 && got == 0 && allowed.low < kF32MinNormal && allowed.high > -kF32MinNormal;
}

/// Such as "outputs[0][2, 5] is 1.5, but must be 1.25". `position` counts elements in row-major order.
std::string describe_mismatch(const Call& call, std::size_t output, std::int64_t position,
                              const Allowed& allowed, double got);

/// A stored value with just the digits that tell it from its neighbours.
std::string value_text(DataType type, double value);

}  // namespace acl_tune::reference
