#include "kernels/neon/plain.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

namespace acl_tune::simd {
namespace {

class Half {
 public:
  Half() = default;

  explicit Half(float value) {
    const float magnitude = std::abs(value);
    std::uint32_t bits = std::bit_cast<std::uint32_t>(magnitude);
    if (std::isnan(value)) {
      bits = kInfinity | 0x200;
    } else if (magnitude < 0x1p-14F) {
      // Floats next to 0.5 are one F16 subnormal apart, so the addition does the rounding.
      bits = std::bit_cast<std::uint32_t>(magnitude + 0.5F) - std::bit_cast<std::uint32_t>(0.5F);
    } else {
      const std::uint32_t to_nearest_even = 0xFFF + ((bits >> kDroppedBits) & 1);
      bits = std::min((bits - kRebias + to_nearest_even) >> kDroppedBits, kInfinity);
    }
    bits_ = static_cast<std::uint16_t>(bits | (std::signbit(value) ? kSign : 0));
  }

  explicit operator float() const {
    const std::uint32_t bits = bits_ & ~kSign;
    const float magnitude =
        bits < kSmallestNormal
            ? static_cast<float>(bits) * 0x1p-24F
            : std::bit_cast<float>((bits << kDroppedBits) + (bits < kInfinity ? kRebias : 2 * kRebias));
    return (bits_ & kSign) != 0 ? -magnitude : magnitude;
  }

 private:
  static constexpr std::uint32_t kSign = 0x8000;
  static constexpr std::uint32_t kInfinity = 0x7C00;
  static constexpr std::uint32_t kSmallestNormal = 0x400;
  static constexpr std::uint32_t kDroppedBits = 13;
  static constexpr std::uint32_t kRebias = (127 - 15) << 23;

  std::uint16_t bits_;
};

template <typename T>
float read(const std::byte* data, std::size_t index) {
  T value;
  std::memcpy(&value, data + index * sizeof value, sizeof value);
  return static_cast<float>(value);
}

template <typename T>
void write(T value, std::byte* data, std::size_t index) {
  std::memcpy(data + index * sizeof value, &value, sizeof value);
}

double real_value(double stored, const Quantization& quantization) {
  return quantization.scale * (stored - quantization.zero_point);
}

/// NaN, which only infinite coefficients can make, gives `low`.
template <typename T>
T quantize(double value, const Quantization& quantization, double low, double high) {
  const double stored = std::round(value / quantization.scale) + quantization.zero_point;
  return static_cast<T>(std::min(std::max(low, stored), high));
}

template <typename T>
void add_mul_add(const Span& span, const Constants& constants) {
  using Range = std::numeric_limits<T>;
  auto [mul, add, channel, period] = span.coefficients;
  for (std::size_t i = 0; i < span.count; ++i) {
    const float a = read<T>(span.a, i);
    const float b = read<T>(span.b, i);
    if constexpr (std::is_integral_v<T>) {
      const double sum = real_value(a, constants.a) + real_value(b, constants.b);
      write(quantize<T>(sum * mul[channel] + add[channel], constants.out, constants.low, constants.high),
            span.out, i);
      if (span.sum != nullptr)
        write(quantize<T>(sum, constants.sum, Range::min(), Range::max()), span.sum, i);
    } else {
      const T sum(a + b);
      // In double the product cannot overflow, just as in the fused multiply-add of the vector kernels.
      const auto result = static_cast<float>(double{static_cast<float>(sum)} * mul[channel] + add[channel]);
      write(T(std::clamp(result, constants.low, constants.high)), span.out, i);
      if (span.sum != nullptr) write(sum, span.sum, i);
    }
    if (++channel == period) channel = 0;
  }
}

template <typename T>
void dequantize(const Span& span, const Constants& constants) {
  for (std::size_t i = 0; i < span.count; ++i) {
    write(static_cast<float>(real_value(read<T>(span.a, i), constants.a)), span.out, i);
  }
}

void copy(const Span& span, const Constants& /*constants*/) { std::memmove(span.out, span.a, span.count); }

}  // namespace

Kernel plain_kernel(Function function, Element element) {
  if (function == Function::copy) return {copy};
  const bool converts = function == Function::dequantize;
  switch (element) {
    case Element::f32:
      return {add_mul_add<float>};
    case Element::f16:
      return {converts ? dequantize<Half> : add_mul_add<Half>};
    case Element::u8:
      return {converts ? dequantize<std::uint8_t> : add_mul_add<std::uint8_t>};
    case Element::s8:
      return {converts ? dequantize<std::int8_t> : add_mul_add<std::int8_t>};
    case Element::s16:
      return {dequantize<std::int16_t>};
  }
  return {};
}

}  // namespace acl_tune::simd
