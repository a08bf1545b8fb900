#include "runtime/custom/syntax.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "runtime/core/error.hpp"
#include "runtime/core/text.hpp"
#include "runtime/custom/source.hpp"

namespace acl_tune {
namespace {

using Kind = Node::Kind;

constexpr std::size_t kMaxStringBytes = 256;

struct Infix {
  std::string_view symbol;
  Arithmetic operation;
  int precedence;
};

constexpr auto kInfixes = std::to_array<Infix>({
    {"|", Arithmetic::bit_or, 1},
    {"^", Arithmetic::bit_xor, 2},
    {"&", Arithmetic::bit_and, 3},
    {"<<", Arithmetic::shift_left, 4},
    {">>", Arithmetic::shift_right, 4},
    {"+", Arithmetic::add, 5},
    {"-", Arithmetic::subtract, 5},
    {"*", Arithmetic::multiply, 6},
    {"/", Arithmetic::divide, 6},
    {"//", Arithmetic::floor_divide, 6},
    {"%", Arithmetic::modulo, 6},
});

// In the order of Relation.
constexpr auto kRelations = std::to_array<std::string_view>({"==", "!=", "<=", ">=", "<", ">", "in", "not"});

struct Signature {
  std::string_view name;
  std::size_t least;
  std::size_t most;
};

// In the order of Function.
constexpr auto kFunctions = std::to_array<Signature>({
    {"abs", 1, 1},
    {"ceil", 1, 1},
    {"ceil_div", 2, 2},
    {"floor", 1, 1},
    {"int", 1, 1},
    {"len", 1, 1},
    {"list", 1, 1},
    {"max", 1, 64},
    {"min", 1, 64},
    {"pow", 2, 2},
    {"range", 1, 3},
    {"float", 1, 1},
    {"round_up", 2, 2},
    {"sum", 1, 1},
});

constexpr auto kPairs =
    std::to_array<std::string_view>({"**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"});
constexpr auto kKeywords = std::to_array<std::string_view>({"and", "or", "not", "if", "else", "for", "in"});

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool starts_number(std::string_view text) {
  return !text.empty() && (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1])));
}

std::size_t token_length(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'') return std::min(text.find(text[0], 1), text.size() - 1) + 1;
  if (!is_name_letter(text[0]) && !starts_number(text))
    return std::ranges::count(kPairs, text.substr(0, 2)) > 0 ? 2 : 1;
  const bool decimal = starts_number(text) && !text.starts_with("0x") && !text.starts_with("0X");
  std::size_t length = 1;
  for (; length < text.size(); ++length) {
    const char letter = text[length];
    const bool exponent_sign =
        decimal && (letter == '+' || letter == '-') && (text[length - 1] | 0x20) == 'e';
    if (!is_name_letter(letter) && letter != '.' && !exponent_sign) break;
  }
  return length;
}

class Parser {
 public:
  Parser(Syntax& syntax, Expression::Names names) : syntax_(syntax), names_(names) {
    const std::string_view text = syntax.text;
    for (std::size_t at = 0; (at = text.find_first_not_of(" \t\r\n", at)) != std::string_view::npos;) {
      at += tokens_.emplace_back(text.substr(at, token_length(text.substr(at)))).size();
    }
    tokens_.push_back(text.substr(text.size()));
  }

  Node whole() {
    Node root = items("", /*bare_is_list=*/false);
    resolve(root);
    return root;
  }

 private:
  /// Counts the nesting of one rule in another.
  class Level {
   public:
    explicit Level(Parser& parser) : parser_(parser) { parser.check_depth(++parser.nesting_); }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --parser_.nesting_; }

   private:
    Parser& parser_;
  };

  [[nodiscard]] std::string_view token() const { return tokens_[next_]; }
  [[nodiscard]] std::size_t here() const {
    return static_cast<std::size_t>(token().data() - syntax_.text.data());
  }

  void check_depth(std::size_t depth) const {
    if (depth <= kMaxExpressionDepth) return;
    syntax_.refuse(here(), fmt::format("nested too deeply: the limit is {} levels", kMaxExpressionDepth));
  }

  bool take(std::string_view wanted) {
    if (token() != wanted) return false;
    next_ += wanted.empty() ? 0 : 1;
    return true;
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    if (token() == "&&" || token() == "||" || token() == "!")
      syntax_.refuse(here(), "write 'and', 'or' and 'not', as in Python");
    const bool ascii = token().empty() || static_cast<unsigned char>(token()[0]) <= '~';
    syntax_.refuse(here(),
                   fmt::format("expected {}{}", wanted, ascii ? "" : ", not a character outside ASCII"));
  }

  void expect(std::string_view wanted) {
    if (!take(wanted)) unexpected(wanted.empty() ? "an operator or the end" : fmt::format("'{}'", wanted));
  }

  void append(Node& parent, Node operand) const {
    parent.depth = std::max(parent.depth, operand.depth + 1);
    check_depth(parent.depth);
    parent.operands.push_back(std::move(operand));
  }

  /// Operands are moved, where a list in braces would copy them.
  template <typename... Operands>
  [[nodiscard]] Node make(Node node, Operands... operands) const {
    (append(node, std::move(operands)), ...);
    return node;
  }

  [[nodiscard]] Node arithmetic(std::size_t at, Arithmetic operation, Node a, Node b) const {
    return make({Kind::arithmetic, at, static_cast<std::size_t>(operation)}, std::move(a), std::move(b));
  }

  Node expression() {
    const Level level(*this);
    Node value = disjunction();
    const std::size_t at = here();
    if (!take("if")) return value;
    Node condition = disjunction();
    expect("else");
    return make({Kind::conditional, at}, std::move(condition), std::move(value), expression());
  }

  Node chain(Kind kind, std::string_view word, Node (Parser::*operand)()) {
    Node first = (this->*operand)();
    if (token() != word) return first;
    Node all = make({kind, here()}, std::move(first));
    while (take(word)) append(all, (this->*operand)());
    return all;
  }

  Node disjunction() { return chain(Kind::disjunction, "or", &Parser::conjunction); }
  Node conjunction() { return chain(Kind::conjunction, "and", &Parser::negation); }

  Node negation() {
    const std::size_t at = here();
    if (!take("not")) return comparison();
    const Level level(*this);
    return make({Kind::negation, at}, negation());
  }

  Node comparison() {
    Node all = make({Kind::comparison, here()}, binary(1));
    while (true) {
      const auto relation =
          static_cast<std::size_t>(std::ranges::find(kRelations, token()) - kRelations.begin());
      if (relation == kRelations.size()) break;
      const std::size_t at = here();
      ++next_;
      if (relation == static_cast<std::size_t>(Relation::not_in)) expect("in");
      append(all, make({Kind::relation, at, relation}, binary(1)));
    }
    return std::move(all.operands.size() == 1 ? all.operands.front() : all);
  }

  Node binary(int least_precedence) {
    Node left = unary();
    while (true) {
      const auto infix = std::ranges::find(kInfixes, token(), &Infix::symbol);
      if (infix == kInfixes.end() || infix->precedence < least_precedence) return left;
      const std::size_t at = here();
      ++next_;
      left = arithmetic(at, infix->operation, std::move(left), binary(infix->precedence + 1));
    }
  }

  Node unary() {
    const std::size_t at = here();
    for (const std::string_view sign : {"-", "+", "~"}) {
      if (!take(sign)) continue;
      const Level level(*this);
      return arithmetic(at, sign == "~" ? Arithmetic::bit_xor : Arithmetic::multiply,
                        {Kind::constant, at, 0, {}, std::int64_t{sign == "+" ? 1 : -1}}, unary());
    }
    Node base = atom();
    for (std::size_t bracket = here(); take("["); bracket = here()) {
      base = make({Kind::subscript, bracket}, std::move(base), expression());
      expect("]");
    }
    const std::size_t stars = here();
    if (!take("**")) return base;
    const Level level(*this);
    return arithmetic(stars, Arithmetic::power, std::move(base), unary());
  }

  [[nodiscard]] bool at_name() const {
    return !token().empty() && is_name_letter(token()[0]) && !is_digit(token()[0]) &&
           std::ranges::count(kKeywords, token()) == 0;
  }

  Node atom() {
    if (take("(")) return items(")", /*bare_is_list=*/false);
    if (take("[")) return items("]", /*bare_is_list=*/true);
    const std::size_t at = here();
    const std::string_view word = token();
    if (std::optional<Value> value = literal()) {
      ++next_;
      return {Kind::constant, at, 0, {}, std::move(*value)};
    }
    if (!at_name()) unexpected("a value");
    ++next_;
    return take("(") ? call(word, at) : Node{Kind::name, at, 0, {}, Value(std::string(word))};
  }

  [[nodiscard]] std::optional<Value> literal() const {
    const std::string_view word = token();
    if (word == "True" || word == "true") return std::int64_t{1};
    if (word == "False" || word == "false") return std::int64_t{0};
    if (starts_number(word)) return number(word);
    if (!word.starts_with('"') && !word.starts_with('\'')) return std::nullopt;
    if (word.size() < 2 || word.back() != word.front()) syntax_.refuse(here(), "the string is not closed");
    if (word.size() > kMaxStringBytes || word.find('\\') != std::string_view::npos) {
      syntax_.refuse(here(), fmt::format("a string has at most {} bytes and no backslash", kMaxStringBytes));
    }
    return Value(std::string(word.substr(1, word.size() - 2)));
  }

  [[nodiscard]] Value number(std::string_view word) const {
    const char* end = word.data() + word.size();
    const bool hexadecimal = word.starts_with("0x") || word.starts_with("0X");
    const bool whole = hexadecimal || word.find_first_of(".eE") == std::string_view::npos;
    std::int64_t integer = 0;
    double real = 0;
    const auto read =
        whole ? std::from_chars(word.data() + (hexadecimal ? 2 : 0), end, integer, hexadecimal ? 16 : 10)
              : std::from_chars(word.data(), end, real);
    if (read.ec == std::errc::result_out_of_range) syntax_.refuse(here(), "the number overflows 64 bits");
    if (read.ec != std::errc() || read.ptr != end) syntax_.refuse(here(), "not a valid number");
    return whole ? Value(integer) : Value(real);
  }

  /// What stands between brackets: items with commas, or a comprehension.
  Node items(std::string_view closer, bool bare_is_list) {
    Node list{Kind::list, here()};
    bool bare = !bare_is_list;
    while (token() != closer) {
      append(list, item());
      if (!take(",")) break;
      bare = false;
    }
    if (closer.empty() && list.operands.empty()) unexpected("a value");
    const bool generated = generated_until_ == next_;
    expect(closer);
    return std::move(list.operands.size() == 1 && (bare || generated) ? list.operands.front() : list);
  }

  Node item() {
    Node value = expression();
    const std::size_t at = here();
    if (!take("for")) return value;
    const Level level(*this);
    if (!at_name()) unexpected("a name");
    Node loop{Kind::comprehension, at, 0, {}, Value(std::string(tokens_[next_++]))};
    expect("in");
    loop = make(std::move(loop), disjunction(), std::move(value));
    if (take("if")) append(loop, disjunction());
    generated_until_ = next_;
    return loop;
  }

  Node call(std::string_view name, std::size_t at) {
    if (name.starts_with("math.")) name.remove_prefix(name.find('.') + 1);
    const auto function = std::ranges::find(kFunctions, name, &Signature::name);
    if (function == kFunctions.end()) {
      std::vector<std::string> known;
      known.reserve(kFunctions.size());
      for (const Signature& each : kFunctions) known.emplace_back(each.name);
      syntax_.refuse(at, "unknown function; " + suggest(name, known));
    }
    Node node{Kind::call, at, static_cast<std::size_t>(function - kFunctions.begin())};
    while (token() != ")") {
      append(node, item());
      if (!take(",")) break;
    }
    expect(")");
    if (node.operands.size() < function->least || node.operands.size() > function->most) {
      syntax_.refuse(at, fmt::format("{} cannot take {} arguments", name, node.operands.size()));
    }
    return node;
  }

  /// Only now, since a comprehension uses its variable before it names it.
  void resolve(Node& node) {
    if (node.kind == Kind::name) return resolve_name(node);
    const bool loop = node.kind == Kind::comprehension;
    for (Node& operand : node.operands) {
      resolve(operand);
      if (loop && &operand == node.operands.data()) loop_variables_.push_back(node.constant.text());
    }
    if (loop) loop_variables_.pop_back();
  }

  void resolve_name(Node& node) {
    const std::string name = node.constant.text();
    for (node.index = loop_variables_.size(); node.index-- > 0;) {
      if (loop_variables_[node.index] != name) continue;
      node.kind = Kind::loop_variable;
      return;
    }
    node.index = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
    if (node.index == names_.size()) {
      syntax_.refuse(node.at, fmt::format("unknown name '{:.64}'; {}", name,
                                          suggest(name, {names_.begin(), names_.end()})));
    }
    const auto place = std::ranges::lower_bound(syntax_.used, node.index);
    if (place == syntax_.used.end() || *place != node.index) syntax_.used.insert(place, node.index);
  }

  Syntax& syntax_;
  Expression::Names names_;
  std::vector<std::string_view> tokens_;  ///< The last one is empty.
  std::size_t next_ = 0;
  std::size_t nesting_ = 0;
  std::size_t generated_until_ = 0;  ///< The token after the latest comprehension.
  std::vector<std::string> loop_variables_;
};

}  // namespace

std::string Syntax::excerpt(std::size_t at) const {
  constexpr std::size_t kContext = 60;
  const std::size_t start = at > kContext ? at - kContext : 0;
  std::string part = text.substr(start, 2 * kContext);
  std::ranges::replace_if(
      part, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return fmt::format("'{}{}{}'", start > 0 ? "..." : "", part,
                     start + 2 * kContext < text.size() ? "..." : "");
}

void Syntax::refuse(std::size_t at, std::string_view why) const {
  reject("{}{}column {} of {}: {}", label, label.empty() ? "" : ": ", at + 1, excerpt(at), why);
}

void parse(Syntax& syntax, Expression::Names names) {
  if (syntax.text.size() > kMaxExpressionBytes) {
    syntax.refuse(kMaxExpressionBytes, fmt::format("too long: the limit is {} bytes", kMaxExpressionBytes));
  }
  syntax.root = Parser(syntax, names).whole();
}

}  // namespace acl_tune
