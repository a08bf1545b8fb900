#include "runtime/custom/expression.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/core/error.hpp"
#include "runtime/custom/syntax.hpp"
#include "runtime/formats/json.hpp"

namespace acl_tune {
namespace {

using Kind = Node::Kind;

constexpr std::size_t kMaxSteps = std::size_t{1} << 20;

Value flag(bool holds) { return std::int64_t{holds ? 1 : 0}; }

Value negated(const Value& value) { return compute(Arithmetic::subtract, Value(), value); }

bool relates(Relation relation, const Value& a, const Value& b) {
  switch (relation) {
    case Relation::equal:
      return a == b;
    case Relation::unequal:
      return a != b;
    case Relation::less:
      return a < b;
    case Relation::greater:
      return b < a;
    case Relation::less_or_equal:
      return !(b < a);
    case Relation::greater_or_equal:
      return !(a < b);
    default:
      return (std::ranges::count(b.items(), a) > 0) == (relation == Relation::in);
  }
}

Value range(std::span<const Value> bounds) {
  const std::int64_t stop = bounds[bounds.size() > 1 ? 1 : 0].integer();
  const std::int64_t step = bounds.size() > 2 ? bounds[2].integer() : 1;
  if (step == 0) reject("the step is zero");
  std::vector<Value> items;
  std::int64_t next = bounds.size() > 1 ? bounds[0].integer() : 0;
  while ((step > 0 ? next < stop : next > stop) && items.size() <= kMaxListLength) {
    items.emplace_back(next);
    if (__builtin_add_overflow(next, step, &next)) break;
  }
  return Value(std::move(items));
}

Value rounded(const Value& value, Function how) {
  if (value.is_integer()) return value;
  const bool down = how == Function::floor || (how == Function::integer && value.real() > 0);
  return Value(down ? std::floor(value.real()) : std::ceil(value.real())).integer();
}

Value call(Function function, std::span<const Value> arguments) {
  const Value& first = arguments.front();
  switch (function) {
    case Function::abs:
      return first < Value() ? negated(first) : first;
    case Function::ceil:
    case Function::floor:
    case Function::integer:
      return rounded(first, function);
    case Function::ceil_div:
      return negated(compute(Arithmetic::floor_divide, negated(first), arguments[1]));
    case Function::round_up:
      return compute(Arithmetic::multiply, call(Function::ceil_div, arguments), arguments[1]);
    case Function::len:
      return static_cast<std::int64_t>(first.items().size());
    case Function::list:
      return compute(Arithmetic::add, Value(std::vector<Value>()), first);
    case Function::max:
    case Function::min: {
      const std::span<const Value> items = arguments.size() == 1 ? first.items() : arguments;
      if (items.empty()) reject("the list is empty");
      return *(function == Function::max ? std::max_element(items.begin(), items.end())
                                         : std::min_element(items.begin(), items.end()));
    }
    case Function::pow:
      return compute(Arithmetic::power, first, arguments[1]);
    case Function::range:
      return range(arguments);
    case Function::real:
      return Value(first.real());
    case Function::sum:
      break;
  }
  Value total;
  for (const Value& item : first.items()) total = compute(Arithmetic::add, total, item);
  return total;
}

class Evaluation {
 public:
  explicit Evaluation(std::span<const Value> values) : values_(values) {}

  /// The place of the step that was taken last.
  [[nodiscard]] std::size_t at() const { return at_; }

  Value of(const Node& node) {
    Value result = step(node);
    at_ = node.at;
    // Whatever takes a list may walk it.
    steps_ += 1 + (result.is_list() ? result.items().size() : 0);
    if (steps_ > kMaxSteps) reject("takes too long: the limit is {} steps", kMaxSteps);
    return result;
  }

 private:
  Value step(const Node& node) {
    const std::vector<Node>& operands = node.operands;
    switch (node.kind) {
      case Kind::constant:
        return node.constant;
      case Kind::name:
        return values_[node.index];
      case Kind::loop_variable:
        return loop_variables_[node.index];
      case Kind::arithmetic:
      case Kind::subscript: {
        const Value a = of(operands[0]);
        const Value b = of(operands[1]);
        at_ = node.at;
        return node.kind == Kind::subscript ? item(a.items(), b.integer())
                                            : compute(static_cast<Arithmetic>(node.index), a, b);
      }
      case Kind::comparison:
        return flag(compare(operands));
      case Kind::negation:
        return flag(!of(operands[0]).truth());
      case Kind::conjunction:
      case Kind::disjunction:
        return first_that_decides(operands, node.kind == Kind::disjunction);
      case Kind::conditional:
        return of(operands[of(operands[0]).truth() ? 1 : 2]);
      case Kind::comprehension:
        return comprehension(node);
      default:
        break;
    }
    std::vector<Value> items;
    items.reserve(operands.size());
    for (const Node& operand : operands) items.push_back(of(operand));
    at_ = node.at;
    return node.kind == Kind::list ? Value(std::move(items)) : call(static_cast<Function>(node.index), items);
  }

  static Value item(std::span<const Value> items, std::int64_t index) {
    const std::int64_t size = std::ssize(items);
    if (index < -size || index >= size) reject("index {} is outside a list of {}", index, size);
    return items[static_cast<std::size_t>(index < 0 ? index + size : index)];
  }

  bool compare(std::span<const Node> chain) {
    Value left = of(chain.front());
    for (const Node& relation : chain.subspan(1)) {
      Value right = of(relation.operands[0]);
      at_ = relation.at;
      if (!relates(static_cast<Relation>(relation.index), left, right)) return false;
      left = std::move(right);
    }
    return true;
  }

  Value first_that_decides(std::span<const Node> operands, bool deciding) {
    Value value;
    for (const Node& operand : operands) {
      value = of(operand);
      if (value.truth() == deciding) break;
    }
    return value;
  }

  Value comprehension(const Node& node) {
    const Value source = of(node.operands[0]);
    std::vector<Value> items;
    for (const Value& value : source.items()) {
      loop_variables_.push_back(value);
      if (node.operands.size() < 3 || of(node.operands[2]).truth()) items.push_back(of(node.operands[1]));
      loop_variables_.pop_back();
    }
    at_ = node.at;
    return Value(std::move(items));
  }

  std::span<const Value> values_;
  std::vector<Value> loop_variables_;
  std::size_t steps_ = 0;
  std::size_t at_ = 0;
};

}  // namespace

Expression::Expression(std::string_view text, Names names, std::string label) {
  auto syntax = std::make_shared<Syntax>();
  syntax->text = text;
  syntax->label = std::move(label);
  parse(*syntax, names);
  syntax_ = std::move(syntax);
}

Expression Expression::read(const JsonValue& json, Names names) {
  return {json.is_number() || json.is_boolean() ? json.dump() : json.string(), names, json.path()};
}

Value Expression::evaluate(std::span<const Value> values) const {
  Evaluation evaluation(values);
  try {
    return evaluation.of(syntax_->root);
  } catch (const Error& error) {
    syntax_->refuse(evaluation.at(), error.what());
  }
}

std::int64_t Expression::integer(std::span<const Value> values) const {
  const Value value = evaluate(values);
  try {
    return value.integer();
  } catch (const Error& error) {
    refuse(error.what());
  }
}

const std::vector<std::size_t>& Expression::used() const { return syntax_->used; }

const std::string& Expression::text() const { return syntax_->text; }

void Expression::refuse(std::string_view why) const {
  reject("{}: {}: {}", syntax_->label, syntax_->excerpt(0), why);
}

}  // namespace acl_tune
