#include "tuner/custom/signature.hpp"

#include <algorithm>
#include <charconv>
#include <set>
#include <span>
#include <utility>

#include "runtime/custom/source.hpp"

namespace acl_tune {
namespace {

using Tokens = std::vector<std::string>;
using TokenSpan = std::span<const std::string>;

Tokens tokens_of(std::string_view code) {
  Tokens tokens;
  for (std::size_t at = 0; (at = code.find_first_not_of(" \t\\", at)) != std::string_view::npos;) {
    std::size_t end = at + 1;
    while (is_name_letter(code[at]) && end < code.size() &&
           (is_name_letter(code[end]) || (code[at] <= '9' && code[end] == '.')))
      ++end;
    if (code[at] == '"') end = std::min(code.find('"', end), code.size() - 1) + 1;
    tokens.emplace_back(code.substr(at, end - at));
    at = end;
  }
  return tokens;
}

bool is_any(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

/// In capitals, and not one of OpenCL's own.
bool looks_like_macro(std::string_view word) {
  const auto is_capital = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  const auto is_small = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  for (const std::string_view prefix : {"CL_", "CLK_", "FLT_", "DBL_", "HALF_", "FP_", "M_PI", "M_E", "M_LN",
                                        "M_LOG", "M_SQRT", "M_1_", "M_2_", "HUGE_VAL", "ACL_TUNE_"}) {
    if (word.starts_with(prefix)) return false;
  }
  for (const std::string_view type : {"CHAR_", "SHRT_", "INT_", "LONG_"}) {
    if (word.starts_with(type) || word.substr(1).starts_with(type)) return false;
  }
  return is_capital(word.front()) && std::ranges::none_of(word, is_small) &&
         !is_any(word, {"NULL", "NAN", "INFINITY", "MAXFLOAT"});
}

/// The place of the bracket that closes the one at `open`, or the end.
std::size_t closing(TokenSpan tokens, std::size_t open) {
  for (int depth = 0; open < tokens.size(); ++open) {
    depth += is_any(tokens[open], {"(", "[", "{"}) ? 1 : is_any(tokens[open], {")", "]", "}"}) ? -1 : 0;
    if (depth <= 0) break;
  }
  return std::min(open, tokens.size());
}

/// What stands between the bracket at `open` and its partner.
TokenSpan inside(TokenSpan tokens, std::size_t open) {
  const std::size_t close = closing(tokens, open);
  return close > open ? tokens.subspan(open + 1, close - open - 1) : TokenSpan();
}

std::vector<TokenSpan> between_commas(TokenSpan tokens) {
  std::vector<TokenSpan> parts;
  for (std::size_t start = 0, at = 0; start < tokens.size(); start = ++at) {
    while (at < tokens.size() && tokens[at] != ",") at = std::min(closing(tokens, at) + 1, tokens.size());
    parts.push_back(tokens.subspan(start, at - start));
  }
  return parts;
}

class Outliner {
 public:
  explicit Outliner(std::string_view source) {
    bool in_comment = false;
    std::string code;
    for (std::size_t start = 0; start < source.size();) {
      const std::size_t end = std::min(source.find('\n', start), source.size());
      code += without_comments(source.substr(start, end - start), in_comment);
      start = end + 1;
      if (!code.ends_with('\\')) read_line(tokens_of(std::exchange(code, {})));
    }
  }

  SourceOutline outline() {
    for (std::size_t at = 0; at + 2 < code_.size(); ++at) {
      if (code_[at] == "typedef") at = read_typedef(at);
      if (at + 2 < code_.size() && is_any(code_[at], {"kernel", "__kernel"})) at = read_kernel(at);
    }
    note_uses(code_);
    for (const std::string& word : uses_) {
      if (!meanings_.contains(word) && !declared_.contains(word)) outline_.tunables.try_emplace(word);
    }
    return std::move(outline_);
  }

 private:
  void read_line(const Tokens& line) {
    if (line.empty()) return;
    if (line.front() != "#") {
      code_.insert(code_.end(), line.begin(), line.end());
    } else if (line.size() > 2 && line[1] == "define") {
      read_macro(line[2], TokenSpan(line).subspan(3));
    } else if (line.size() > 2 && is_any(line[1], {"if", "elif", "ifdef"})) {
      note_uses(TokenSpan(line).subspan(2));
    }
    if (line.size() > 1 && line[0] == "#")
      conditions_ += line[1].starts_with("if") ? 1 : line[1] == "endif" ? -1 : 0;
    const bool tests_absence =
        line.size() > 2 && (line[1] == "ifndef" || (line[1] == "if" && line[2] == "!"));
    absent_ = tests_absence ? line : Tokens();
  }

  void read_macro(const std::string& name, TokenSpan meaning) {
    meanings_.try_emplace(name, meaning.begin(), meaning.end());
    if (conditions_ == 0) outline_.fixed.insert(name);
    const TokenSpan formals = meaning.empty() || meaning.front() != "(" ? TokenSpan() : inside(meaning, 0);
    if (formals.size() + 2 < meaning.size()) declared_.insert(formals.begin(), formals.end());
    note_uses(meaning);
    std::int64_t value = 0;
    if (meaning.size() != 1 || std::ranges::count(absent_, name) == 0) return;
    const std::string& text = meaning.front();
    if (std::from_chars(text.data(), text.data() + text.size(), value).ptr == text.data() + text.size())
      outline_.tunables[name] = value;
  }

  void note_uses(TokenSpan tokens) {
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const std::string& word = tokens[at];
      if (at + 2 < tokens.size() && is_any(word, {"get_global_id", "get_group_id", "get_local_id"}) &&
          is_any(tokens[at + 2], {"1", "2"})) {
        outline_.axes = std::max<std::size_t>(outline_.axes, tokens[at + 2] == "1" ? 2 : 3);
      }
      if (!looks_like_macro(word)) continue;
      const bool follows_type = at > 0 && ElementType::named(type_of(tokens.subspan(at - 1, 1)));
      (follows_type ? declared_ : uses_).insert(word);
    }
  }

  std::size_t read_typedef(std::size_t at) {
    const TokenSpan all = code_;
    std::size_t end = at;
    while (end < all.size() && all[end] != ";") end = std::min(closing(all, end) + 1, all.size());
    if (end > at + 2) meanings_.try_emplace(all[end - 1], &all[at + 1], &all[end - 1]);
    return end;
  }

  /// With macros and typedefs replaced, as far as that is simple.
  [[nodiscard]] Tokens resolved(TokenSpan tokens) const {
    constexpr int kPasses = 8;
    constexpr std::size_t kLongest = 16;
    Tokens result(tokens.begin(), tokens.end());
    for (int pass = 0; pass < kPasses && result.size() <= kLongest; ++pass) {
      for (const std::string& word : std::exchange(result, {})) {
        const auto meaning = meanings_.find(word);
        const bool simple = meaning != meanings_.end() && meaning->second.size() <= kLongest &&
                            std::ranges::count(meaning->second, "{") == 0;
        simple ? void(result.insert(result.end(), meaning->second.begin(), meaning->second.end()))
               : result.push_back(word);
      }
    }
    return result;
  }

  [[nodiscard]] std::string type_of(TokenSpan declaration) const {
    std::string type;
    bool is_unsigned = false;
    for (const std::string& word : resolved(declaration)) {
      is_unsigned |= word == "unsigned";
      const std::string_view bare =
          std::string_view(word).substr(std::min(word.find_first_not_of('_'), word.size()));
      const bool qualifier =
          is_any(bare, {"global", "local", "constant", "private", "const", "restrict", "restrict__",
                        "volatile", "*", "signed", "unsigned", "read_only", "write_only", "struct"});
      if (!qualifier && (type.empty() || word != "int")) type = word;
    }
    if (type.starts_with("atomic_")) type.erase(0, type.find('_') + 1);
    return is_unsigned ? "u" + (type.empty() ? "int" : type) : type;
  }

  /// Whether every use of the name is of the form name[...] = value.
  static bool is_only_assigned(const std::string& name, TokenSpan body) {
    for (std::size_t at = 0; at < body.size(); ++at) {
      if (body[at] != name) continue;
      const std::size_t next = closing(body, at + 1) + 1;
      if (next + 1 >= body.size() || body[at + 1] != "[" || body[next] != "=" || body[next + 1] == "=")
        return false;
    }
    return true;
  }

  [[nodiscard]] FormalArgument read_argument(TokenSpan tokens, TokenSpan body) const {
    const auto bracket = static_cast<std::size_t>(std::ranges::find(tokens, "[") - tokens.begin());
    const TokenSpan declaration = tokens.first(bracket - 1);
    const Tokens words = resolved(declaration);
    const auto has = [&](const std::string& word) {
      return std::ranges::count(words, word) + std::ranges::count(words, "__" + word) > 0;
    };
    FormalArgument argument{tokens[bracket - 1], KernelArgument::Kind::scalar, type_of(declaration)};
    if (!has("*") && bracket == tokens.size()) return argument;
    argument.kind = has("local") ? KernelArgument::Kind::local_memory : KernelArgument::Kind::buffer;
    argument.written = !has("constant") && std::ranges::find(words, "const") >= std::ranges::find(words, "*");
    argument.read = !argument.written || !is_only_assigned(argument.name, body);
    return argument;
  }

  std::size_t read_kernel(std::size_t at) {
    const TokenSpan all = code_;
    KernelSignature kernel;
    std::size_t start = at;
    while (start > last_end_ && !is_any(all[start - 1], {";", "{", "}"})) --start;
    std::size_t open = all.size();
    for (at = start; at < all.size() && !is_any(all[at], {"{", ";"}); ++at) {
      if (all[at] != "(" || at == 0) continue;
      if (all[at - 1] == "reqd_work_group_size") {
        for (const TokenSpan operand : between_commas(inside(all, at))) {
          std::string& text = kernel.required_group.emplace_back();
          for (const std::string& token : operand) text += token == "/" ? "//" : token;
        }
      }
      if (open == all.size() && at > 1 && is_name_letter(all[at - 1][0]) && all[at - 1] != "__attribute__" &&
          is_any(all[at - 2], {"void", ")"}))
        open = at;
    }
    last_end_ = at;
    if (at == all.size() || all[at] == ";" || open == all.size()) return at;
    kernel.name = all[open - 1];
    const TokenSpan body = inside(all, at);
    for (const TokenSpan argument : between_commas(inside(all, open))) {
      if (argument.size() < 2 || argument.front() == "[") continue;
      declared_.insert(kernel.arguments.emplace_back(read_argument(argument, body)).name);
    }
    outline_.kernels.push_back(std::move(kernel));
    return closing(all, at);
  }

  Tokens code_;    ///< All but the directives.
  Tokens absent_;  ///< The line before, if it tested that a macro is undefined.
  std::map<std::string, Tokens> meanings_;
  std::set<std::string> uses_;
  std::set<std::string> declared_;
  std::size_t last_end_ = 0;
  int conditions_ = 0;
  SourceOutline outline_;
};

}  // namespace

SourceOutline outline_source(std::string_view source) { return Outliner(source).outline(); }

}  // namespace acl_tune
