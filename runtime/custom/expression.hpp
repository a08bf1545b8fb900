#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/custom/value.hpp"

namespace acl_tune {

class JsonValue;
struct Syntax;

/// An expression in a small subset of Python. It is parsed and evaluated here; nothing in it is ever run.
/// Errors throw Code::invalid_argument, with the label and the column.
class Expression {
 public:
  using Names = std::span<const std::string>;

  /// `label` says where the text came from, such as "constraints[2]".
  Expression(std::string_view text, Names names, std::string label = {});
  /// From a string or a number, labelled with its path.
  static Expression read(const JsonValue& json, Names names);

  /// `values` goes with the names. Only those that are used need be there.
  [[nodiscard]] Value evaluate(std::span<const Value> values = {}) const;
  /// The same for a result that must be a whole number.
  [[nodiscard]] std::int64_t integer(std::span<const Value> values = {}) const;

  /// The positions of the names that it uses, in rising order.
  [[nodiscard]] const std::vector<std::size_t>& used() const;
  [[nodiscard]] const std::string& text() const;
  /// Throws "label: 'text': why".
  [[noreturn]] void refuse(std::string_view why) const;

 private:
  std::shared_ptr<const Syntax> syntax_;
};

}  // namespace acl_tune
