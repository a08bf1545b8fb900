#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/custom/expression.hpp"

// The tree that the parser hands to the evaluator.
namespace acl_tune {

inline constexpr std::size_t kMaxExpressionBytes = 65536;
inline constexpr std::size_t kMaxExpressionDepth = 128;

enum class Function {
  abs,
  ceil,
  ceil_div,
  floor,
  integer,
  len,
  list,
  max,
  min,
  pow,
  range,
  real,
  round_up,
  sum
};
enum class Relation { equal, unequal, less_or_equal, greater_or_equal, less, greater, in, not_in };

struct Node {
  enum class Kind {
    constant,
    name,           ///< `index` is its position among the names.
    loop_variable,  ///< `index` counts the comprehensions around its own.
    arithmetic,     ///< `index` is an Arithmetic.
    call,           ///< `index` is a Function.
    comparison,     ///< The first operand, then a relation for each further one.
    relation,       ///< `index` is a Relation.
    negation,
    conjunction,
    disjunction,
    conditional,  ///< Condition, then, else.
    subscript,
    list,
    comprehension,  ///< Source, item and perhaps a filter.
  };

  Kind kind;
  std::size_t at;  ///< In the text.
  std::size_t index = 0;
  std::vector<Node> operands;
  Value constant;
  std::size_t depth = 1;
};

struct Syntax {
  std::string text;
  std::string label;
  Node root;
  std::vector<std::size_t> used;

  /// The text around a byte, in quotes and fit for a message.
  [[nodiscard]] std::string excerpt(std::size_t at) const;
  /// Points at a byte of the text.
  [[noreturn]] void refuse(std::size_t at, std::string_view why) const;
};

/// Fills in the tree and the names used.
void parse(Syntax& syntax, Expression::Names names);

}  // namespace acl_tune
