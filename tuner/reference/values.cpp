#include "tuner/reference/values.hpp"

#include <array>
#include <numbers>

#include "tuner/reference/formats.hpp"

namespace acl_tune::reference {
namespace {

// clang-format off
constexpr auto kSpecialMagnitudes = std::to_array<double>({
    0, 0, kInfinity, kInfinity, kNan, 1, 3,
    kF32Max, kF32MinNormal, 0x1p-130, 0x1p-149,         // The ends of F32...
    kF16Max, kF16MinNormal, 0x1p-20, 0x1p-24,           // ...and of F16.
    0.5, 1.5, 2.5, 0.5 - 0x1p-25, 1023.5, 0x1p23 - 0.5, 0x1p23 + 1, 0x1p31,  // For rounding.
    11.086, 11.094, 17.33, 87.3, 88.72, 88.73, 103.9,   // Where exp overflows and underflows.
    1 - 0x1p-24, 1 + 0x1p-23, 1 - 0x1p-11,              // Where log cancels.
    std::numbers::pi, 355, 103993, 1e-7, 9e6,           // For the argument reduction of sin.
});
// clang-format on

double with_exponent(double least, double most, Random& random) {
  return std::exp2(random.uniform(least, most));
}

double awkward_magnitude(DataType type, Random& random) {
  switch (random.integer(0, 3)) {
    case 0:
      return random.pick(kSpecialMagnitudes);
    case 1:
      return type == DataType::f16 ? with_exponent(-24, 16, random) : with_exponent(-130, 128, random);
    case 2:
      return type == DataType::f16 ? with_exponent(-7, 7, random) : with_exponent(-20, 24, random);
    default:
      return random.uniform(0, 8);
  }
}

/// An integer of the type with a random number of bits, at most `most_bits`.
double integer_value(DataType type, std::int64_t most_bits, Random& random) {
  const std::int64_t reach = std::int64_t{1} << random.integer(1, most_bits);
  return static_cast<double>(random.integer(std::max(lowest(type), -reach), std::min(highest(type), reach)));
}

double any_integer(DataType type, Random& random) {
  return static_cast<double>(random.integer(lowest(type), highest(type)));
}

double awkward_integer(DataType type, Random& random) {
  if (random.one_in(8)) {
    return static_cast<double>(
        random.pick<std::int64_t>({lowest(type), lowest(type) + 1, 0, 1, highest(type)}));
  }
  return random.one_in(3) ? any_integer(type, random) : integer_value(type, 8 * info(type).bytes, random);
}

}  // namespace

std::vector<double> ordinary_values(DataType type, const Domain& domain, std::size_t count, Random& random) {
  const TypeInfo& stored = info(type);
  std::vector<double> values(count);
  for (double& value : values) {
    if (stored.is_float) {
      value = random.uniform(domain.least, domain.most);
      value *= domain.sign != 0 ? domain.sign : random.sign();
    } else {
      value =
          stored.is_quantized ? any_integer(type, random) : integer_value(type, 4 * stored.bytes + 2, random);
    }
  }
  return values;
}

std::vector<double> awkward_values(DataType type, std::size_t count, Random& random) {
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (!info(type).is_float) {
      values[i] = awkward_integer(type, random);
      continue;
    }
    const bool calm = i / 64 % 3 == 1;
    values[i] = calm ? with_exponent(-6, 6, random) : awkward_magnitude(type, random);
    values[i] *= random.sign();
  }
  return values;
}

}  // namespace acl_tune::reference
