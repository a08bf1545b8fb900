#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// What expressions compute with, by Python's rules. A wrong type, an overflow or a division by zero throws
// Code::invalid_argument.
namespace acl_tune {

inline constexpr std::size_t kMaxListLength = 65536;

/// An integer, a finite real, a string, or a list of those. False and True are 0 and 1.
class Value {
 public:
  Value(std::int64_t integer = 0) : content_(integer) {}
  explicit Value(double real);
  explicit Value(std::string text) : content_(std::make_shared<const std::string>(std::move(text))) {}
  explicit Value(std::vector<Value> items);

  [[nodiscard]] bool is_integer() const { return content_.index() == 0; }
  [[nodiscard]] bool is_number() const { return content_.index() <= 1; }
  [[nodiscard]] bool is_string() const { return content_.index() == 2; }
  [[nodiscard]] bool is_list() const { return content_.index() == 3; }

  /// Also accepts a real that is whole.
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] double real() const;
  [[nodiscard]] std::span<const Value> items() const;
  [[nodiscard]] bool truth() const;
  /// As it stands in a macro: 4, 0.5, 2.0, or a string without its quotes.
  [[nodiscard]] std::string text() const;

  bool operator==(const Value& other) const;
  bool operator<(const Value& other) const;

 private:
  using List = std::shared_ptr<const std::vector<Value>>;
  using Text = std::shared_ptr<const std::string>;

  std::variant<std::int64_t, double, Text, List> content_;
};

enum class Arithmetic {
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  modulo,
  power,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor
};

Value compute(Arithmetic operation, const Value& a, const Value& b);

}  // namespace acl_tune
