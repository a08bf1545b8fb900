#include "runtime/custom/value.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/core/error.hpp"

namespace acl_tune {
namespace {

[[noreturn]] void overflow() { reject("the result overflows 64 bits"); }

[[noreturn]] void expected(std::string_view kind, const Value& found) {
  constexpr std::size_t kShown = 40;
  reject("expected {}, not {}", kind,
         found.is_list() ? "a list" : "'" + found.text().substr(0, kShown) + "'");
}

std::int64_t product(std::int64_t a, std::int64_t b) {
  if (__builtin_mul_overflow(a, b, &a)) overflow();
  return a;
}

std::int64_t power(std::int64_t base, std::int64_t exponent) {
  std::int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = product(result, base);
    if (exponent > 1) base = product(base, base);
  }
  return result;
}

std::int64_t modulo(std::int64_t a, std::int64_t b) {
  const std::int64_t rest = b == -1 ? 0 : a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

std::int64_t compute_integers(Arithmetic operation, std::int64_t a, std::int64_t b) {
  constexpr std::int64_t kTopBit = 63;
  switch (operation) {
    case Arithmetic::add:
      if (__builtin_add_overflow(a, b, &a)) overflow();
      return a;
    case Arithmetic::subtract:
      if (__builtin_sub_overflow(a, b, &a)) overflow();
      return a;
    case Arithmetic::multiply:
      return product(a, b);
    case Arithmetic::floor_divide:
      return b == -1 ? product(a, b) : a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
    case Arithmetic::modulo:
      return modulo(a, b);
    case Arithmetic::power:
      return power(a, b);
    case Arithmetic::shift_left:
    case Arithmetic::shift_right:
      if (b < 0) reject("the shift count is negative");
      if (operation == Arithmetic::shift_right) return a >> std::min(b, kTopBit);
      for (; b > 0 && a != 0; --b) a = product(a, 2);
      return a;
    case Arithmetic::bit_and:
      return a & b;
    case Arithmetic::bit_or:
      return a | b;
    default:
      return a ^ b;
  }
}

double compute_reals(Arithmetic operation, double a, double b) {
  switch (operation) {
    case Arithmetic::add:
      return a + b;
    case Arithmetic::subtract:
      return a - b;
    case Arithmetic::multiply:
      return a * b;
    case Arithmetic::divide:
      return a / b;
    case Arithmetic::power:
      if (a == 0 && b < 0) reject("division by zero");
      return std::pow(a, b);
    case Arithmetic::floor_divide:
    case Arithmetic::modulo: {
      const double rest = std::fmod(a, b);
      const bool borrows = rest != 0 && (rest < 0) != (b < 0);
      if (operation == Arithmetic::modulo) return borrows ? rest + b : rest;
      return std::round((a - rest) / b) - (borrows ? 1 : 0);
    }
    default:
      reject("bitwise operators take integers");
  }
}

/// Wide enough to hold any integer or real exactly.
long double widened(const Value& value) {
  return value.is_integer() ? static_cast<long double>(value.integer()) : value.real();
}

}  // namespace

Value::Value(double real) : content_(real) {
  if (!std::isfinite(real)) reject("the result overflows or is not a number");
}

Value::Value(std::vector<Value> items) {
  if (items.size() > kMaxListLength) reject("the list is too long: the limit is {} items", kMaxListLength);
  if (std::ranges::any_of(items, &Value::is_list)) reject("a list cannot hold lists");
  content_ = std::make_shared<const std::vector<Value>>(std::move(items));
}

std::int64_t Value::integer() const {
  if (is_integer()) return std::get<std::int64_t>(content_);
  if (!is_number() || std::trunc(real()) != real()) expected("a whole number", *this);
  if (real() < -0x1p63 || real() >= 0x1p63) overflow();
  return static_cast<std::int64_t>(real());
}

double Value::real() const {
  if (!is_number()) expected("a number", *this);
  return is_integer() ? static_cast<double>(std::get<std::int64_t>(content_)) : std::get<double>(content_);
}

std::span<const Value> Value::items() const {
  if (!is_list()) expected("a list", *this);
  return *std::get<List>(content_);
}

bool Value::truth() const {
  if (is_number()) return real() != 0;
  return is_list() ? !items().empty() : !std::get<Text>(content_)->empty();
}

std::string Value::text() const {
  if (is_string()) return *std::get<Text>(content_);
  if (is_integer()) return std::to_string(integer());
  std::string text = fmt::format("{}", real());
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

bool Value::operator==(const Value& other) const {
  if (is_number() && other.is_number()) return widened(*this) == widened(other);
  if (is_list() && other.is_list()) return std::ranges::equal(items(), other.items());
  return is_string() && other.is_string() && *std::get<Text>(content_) == *std::get<Text>(other.content_);
}

bool Value::operator<(const Value& other) const {
  return is_string() && other.is_string() ? text() < other.text() : widened(*this) < widened(other);
}

Value compute(Arithmetic operation, const Value& a, const Value& b) {
  if (operation == Arithmetic::add && a.is_list()) {
    std::vector<Value> both(a.items().begin(), a.items().end());
    both.insert(both.end(), b.items().begin(), b.items().end());
    return Value(std::move(both));
  }
  const bool divides = operation == Arithmetic::divide || operation == Arithmetic::floor_divide ||
                       operation == Arithmetic::modulo;
  if (divides && b.real() == 0) reject("division by zero");
  const bool fractional = operation == Arithmetic::divide || (operation == Arithmetic::power && b.real() < 0);
  if (a.is_integer() && b.is_integer() && !fractional)
    return compute_integers(operation, a.integer(), b.integer());
  return Value(compute_reals(operation, a.real(), b.real()));
}

}  // namespace acl_tune
