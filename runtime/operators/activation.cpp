#include "runtime/operators/activation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "runtime/core/error.hpp"
#include "runtime/core/tensor.hpp"
#include "runtime/core/text.hpp"

namespace acl_tune {
namespace {

// From the last that only clamps onwards, in the order of kernels/cl/activation.h.
constexpr std::array<std::string_view, 16> kFunctions = {
    "identity", "relu",     "bounded_relu", "lu_bounded_relu", "leaky_relu", "linear",     "abs",   "square",
    "sqrt",     "logistic", "tanh",         "soft_relu",       "elu",        "hard_swish", "swish", "gelu"};
constexpr std::ptrdiff_t kLastClamp = 3;
constexpr std::int32_t kKernelIdentity = 13;

}  // namespace

Activation canonical_activation(Activation activation) {
  activation.function = lower_case(activation.function);
  if (activation.function == "none") activation.function = "identity";
  if (std::ranges::find(kFunctions, activation.function) == kFunctions.end()) {
    reject("activation.function: unknown function '{}'; {}", activation.function,
           suggest(activation.function, {kFunctions.begin(), kFunctions.end()}));
  }
  const std::optional<Bounds> bounds = clamp_bounds(activation);
  if (bounds && bounds->lower > bounds->upper) {
    reject("activation: the upper bound a = {} of {} is below its lower bound, {}", bounds->upper,
           activation.function, bounds->lower);
  }
  return activation;
}

const Activation& activation_of(const Call& call) {
  return std::get<Activation>(call.parameters.at("activation"));
}

std::optional<Bounds> clamp_bounds(const Activation& activation) {
  constexpr float kOpen = std::numeric_limits<float>::infinity();
  const auto a = static_cast<float>(activation.a);
  if (activation.function == "identity") return Bounds{-kOpen, kOpen};
  if (activation.function == "relu") return Bounds{0, kOpen};
  if (activation.function == "bounded_relu") return Bounds{0, a};
  if (activation.function == "lu_bounded_relu") return Bounds{static_cast<float>(activation.b), a};
  return std::nullopt;
}

StoredBounds quantize_bounds(Bounds bounds, const Tensor& output) {
  const auto stored = [&](float bound) {
    const double steps = std::round(bound / output.scale.value());
    return static_cast<std::int32_t>(std::clamp(steps + output.zero_point,
                                                static_cast<double>(lowest(output.dtype)),
                                                static_cast<double>(highest(output.dtype))));
  };
  return {stored(bounds.lower), stored(bounds.upper)};
}

kernel::Activation::Activation(const acl_tune::Activation& activation)
    : a(static_cast<float>(activation.a)), b(static_cast<float>(activation.b)) {
  if (const std::optional<Bounds> bounds = clamp_bounds(activation)) {
    a = bounds->upper;
    b = bounds->lower;
    if (activation.function == "identity") function = kKernelIdentity;
  } else {
    function = static_cast<std::int32_t>(std::ranges::find(kFunctions, activation.function) -
                                         kFunctions.begin() - kLastClamp);
  }
}

}  // namespace acl_tune
