#include "tuner/reference/activation.hpp"

#include <array>
#include <numbers>
#include <string_view>

#include "runtime/core/error.hpp"

namespace acl_tune::reference {
namespace {

/// A formula's result, and the size of the terms that it adds or divides, where rounding errors arise.
struct Result {
  double value;
  double terms = 0;
};

struct Formula {
  std::string_view function;
  Result (*at)(double x, double a, double b);
  double turning_point = 0;  ///< Away from it and from 0 the formula is monotonic. For swish, times 1/a.
};

Result tanh_at(double x, double a, double b) {
  // A subnormal product may be flushed, and then all of the result is lost.
  return {a * std::tanh(b * x), is_f32_subnormal(b * x) ? std::abs(a * b * x) / (16 * kU) : 0};
}

Result hard_swish_at(double x, double /*a*/, double /*b*/) {
  const double size = std::abs(x);
  return {x * std::clamp(x + 3, 0.0, 6.0) / 6, size <= 3 ? size * (size + 3) / 6 : 0};
}

Result gelu_at(double x, double /*a*/, double /*b*/) {
  return {x * std::erfc(-x / std::numbers::sqrt2) / 2, std::abs(x)};
}

// clang-format off
const auto kFormulas = std::to_array<Formula>({
    {"abs",        [](double x, double, double)     { return Result{std::abs(x)}; }},
    {"square",     [](double x, double, double)     { return Result{x * x}; }},
    {"sqrt",       [](double x, double, double)     { return Result{std::sqrt(x)}; }},
    {"leaky_relu", [](double x, double a, double)   { return Result{x >= 0 ? x : a * x}; }},
    {"linear",     [](double x, double a, double b) { return Result{a * x + b, std::abs(a * x) + std::abs(b)}; }},
    {"logistic",   [](double x, double, double)     { return Result{1 / (1 + std::exp(-x)), 1}; }},
    {"soft_relu",  [](double x, double, double)     { return Result{x > 40 ? x : std::log1p(std::exp(x)), 1}; }},
    {"elu",        [](double x, double a, double)   { return x >= 0 ? Result{x} : Result{a * std::expm1(x), std::abs(a)}; }},
    {"swish",      [](double x, double a, double)   { return Result{x / (1 + std::exp(-a * x)), std::abs(x)}; }, -1.278464542761074},
    {"tanh",       tanh_at},
    {"hard_swish", hard_swish_at, -1.5},
    {"gelu",       gelu_at, -0.751791524693564},
});
// clang-format on

bool only_clamps(std::string_view function) {
  return function == "identity" || function == "relu" || function == "bounded_relu" ||
         function == "lu_bounded_relu";
}

class Curve {
 public:
  explicit Curve(const Activation& activation) : a_(activation.a), b_(activation.b) {
    const auto formula = std::ranges::find(kFormulas, activation.function, &Formula::function);
    if (formula == kFormulas.end()) {
      fail(Code::unsupported, "the activation '{}' has no reference", activation.function);
    }
    at_ = formula->at;
    turning_point_ = formula->turning_point / (activation.function == "swish" ? a_ : 1);
    undefined_below_zero_ = activation.function == "sqrt";
  }

  [[nodiscard]] Allowed over(const Allowed& argument) const {
    if (!argument.has_numbers()) return argument;
    // The argument is an F32 value, which may be flushed if it is subnormal.
    double low = to_f32(argument.low);
    double high = to_f32(argument.high);
    if (low > 0 && low < kF32MinNormal) low = 0;
    if (high < 0 && high > -kF32MinNormal) high = 0;

    Allowed result = at(low);
    if (high != low) result.include(at(high));
    for (const double point : {0.0, turning_point_}) {
      if (low < point && point < high) result.include(at(point));
    }
    result.nan = result.nan || argument.nan;
    return result;
  }

 private:
  [[nodiscard]] Allowed at(double x) const {
    const Result result = at_(x, a_, b_);
    // 0 times infinity, or infinity over infinity.
    if (std::isnan(result.value) && !undefined_below_zero_) return Allowed::anything();
    // Among subnormals the spacing, and so the error, shrinks no further.
    const double size = std::max(std::abs(result.value), kF32MinNormal);
    return Allowed::near(result.value, 16 * kU * (size + result.terms));
  }

  Result (*at_)(double, double, double);
  double a_;
  double b_;
  double turning_point_;
  bool undefined_below_zero_;
};

}  // namespace

Bounds clamp_bounds(const Activation& activation) {
  if (activation.function == "relu") return {0, kInfinity};
  if (activation.function == "bounded_relu") return {0, activation.a};
  if (activation.function == "lu_bounded_relu") return {activation.b, activation.a};
  return {};
}

void activate(const Activation& activation, std::span<Allowed> values) {
  if (activation.function == "identity") return;
  if (!only_clamps(activation.function)) {
    const Curve curve(activation);
    for (Allowed& value : values) value = curve.over(value);
    return;
  }
  const Bounds bounds = clamp_bounds(activation);
  for (Allowed& value : values) {
    if (!value.has_numbers()) continue;
    value.low = std::min(std::max(value.low, bounds.lower), bounds.upper);
    value.high = std::min(std::max(value.high, bounds.lower), bounds.upper);
  }
}

}  // namespace acl_tune::reference
