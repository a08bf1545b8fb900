#include "runtime/custom/source.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/core/error.hpp"
#include "runtime/formats/file.hpp"

namespace acl_tune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxSourceBytes = std::size_t{8} << 20;
constexpr std::size_t kMaxIncludeDepth = 64;
constexpr std::string_view kBlanks = " \t";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

struct Directive {
  std::string_view name;
  std::string_view rest;
};

Directive directive_of(std::string_view code) {
  code = trimmed(code);
  if (!code.starts_with('#')) return {};
  code = trimmed(code.substr(1));
  const auto length = static_cast<std::size_t>(std::ranges::find_if_not(code, is_name_letter) - code.begin());
  return {code.substr(0, length), trimmed(code.substr(length))};
}

/// Fit to stand between quotes in a directive.
std::string in_quotes(std::string_view name) {
  std::string text(name);
  std::ranges::replace_if(
      text, [](char letter) { return letter == '"' || letter == '\\' || letter == '\n'; }, '_');
  return '"' + text + '"';
}

std::string read_source(const fs::path& path) {
  if (std::error_code absent; fs::is_other(path, absent)) reject("{}: is not a regular file", path.string());
  std::string text = read_file(path, kMaxSourceBytes);
  if (text.find('\0') != std::string::npos) reject("{}: holds NUL bytes; save it as UTF-8", path.string());
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
  return text;
}

class Expander {
 public:
  explicit Expander(std::span<const fs::path> include_paths) : include_paths_(include_paths) {}

  void append(const fs::path& path, std::string_view name) {
    const std::string text = read_source(path);
    File file{fs::canonical(path), path, in_quotes(name)};
    // Only its include guard lets a file include itself, and then it adds nothing.
    if (std::ranges::count(open_, file.identity) > 0) return;
    if (open_.size() == kMaxIncludeDepth)
      reject("{}: includes nest more than {} deep", path.string(), kMaxIncludeDepth);
    open_.push_back(file.identity);
    mark_next_line(file);
    for (std::size_t start = 0; start < text.size();) {
      const std::size_t end = std::min(text.find('\n', start), text.size());
      append_line(file, std::string_view(text).substr(start, end - start));
      start = end + 1;
    }
    if (file.once) result_ += "#endif\n";
    open_.pop_back();
    if (result_.size() > kMaxSourceBytes)
      reject("{}: is too large with its includes: the limit is {} bytes", path.string(), kMaxSourceBytes);
  }

  std::string take() { return std::move(result_); }

 private:
  struct File {
    fs::path identity;
    fs::path path;
    std::string name;
    std::size_t line = 0;
    bool in_comment = false;
    bool once = false;
    bool has_includes = false;
  };

  void mark_next_line(const File& file) { result_ += fmt::format("#line {} {}\n", file.line + 1, file.name); }

  void append_line(File& file, std::string_view line) {
    ++file.line;
    const bool began_in_comment = file.in_comment;
    const std::string code = without_comments(line, file.in_comment);
    const auto [name, rest] = directive_of(code);
    const bool once = name == "pragma" && rest == "once";
    if (name == "include" || once) {
      if (began_in_comment) result_ += "*/\n";
      once ? guard(file) : include(file, rest);
      mark_next_line(file);
      result_ += file.in_comment ? "/*" : "";
      return;
    }
    result_.append(line) += '\n';
    conditions_ += name.starts_with("if") ? 1 : name == "endif" ? -1 : 0;
    // A branch that is skipped takes its #line directives with it.
    const bool ends_branch = name == "endif" || name == "else" || name == "elif";
    if (ends_branch && file.has_includes && !file.in_comment && !line.ends_with('\\')) mark_next_line(file);
  }

  /// Which inclusion is the first can depend on macros, so #pragma once becomes an include guard.
  void guard(File& file) {
    if (std::exchange(file.once, true)) return;
    const auto number = std::ranges::find(guarded_, file.identity) - guarded_.begin();
    if (number == std::ssize(guarded_)) guarded_.push_back(file.identity);
    result_ += fmt::format("#ifndef ACL_TUNE_ONCE_{0}\n#define ACL_TUNE_ONCE_{0}\n", number);
  }

  [[nodiscard]] std::optional<fs::path> find(const File& file, const fs::path& name) const {
    std::error_code absent;
    if (fs::path beside = file.path.parent_path() / name; fs::is_regular_file(beside, absent)) return beside;
    for (const fs::path& folder : include_paths_) {
      if (fs::is_regular_file(folder / name, absent)) return folder / name;
    }
    return std::nullopt;
  }

  void include(File& file, std::string_view operand) {
    file.has_includes = true;
    const bool literal = operand.size() > 2 && (operand.front() == '"' || operand.front() == '<');
    std::string name(literal ? operand.substr(1, operand.size() - 2) : operand);
    std::ranges::replace(name, '\\', '/');
    if (const std::optional<fs::path> path = literal ? find(file, name) : std::nullopt)
      return append(*path, name);
    const std::string why =
        literal ? "cannot find the header " + name : "an #include must name a file, not the macro " + name;
    if (conditions_ == 0) reject("{}:{}: {}", file.path.string(), file.line, why);
    result_ += fmt::format("#error {}\n", in_quotes(why));
  }

  std::span<const fs::path> include_paths_;
  std::vector<fs::path> open_;
  std::vector<fs::path> guarded_;
  int conditions_ = 0;  ///< The #if directives around the current line.
  std::string result_;
};

}  // namespace

std::string expand_includes(const fs::path& file, std::span<const fs::path> include_paths) {
  Expander expander(include_paths);
  expander.append(file, file.filename().string());
  return expander.take();
}

std::string without_comments(std::string_view line, bool& in_comment) {
  std::string code;
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const std::string_view pair = line.substr(i, 2);
    if (in_comment ? pair == "*/" : quote == 0 && pair == "/*") {
      in_comment = !in_comment;
      code += ' ';
      ++i;
    } else if (!in_comment) {
      if (quote == 0 && pair == "//") break;
      code += line[i];
      if (quote != 0 && line[i] == '\\' && i + 1 < line.size()) {
        code += line[++i];
      } else if (quote == 0 ? line[i] == '"' || line[i] == '\'' : line[i] == quote) {
        quote = quote == 0 ? line[i] : '\0';
      }
    }
  }
  return code;
}

bool may_mention(std::string_view source, std::string_view name) {
  // A pasted name begins with a token that stands in the source.
  const std::size_t shortest = source.find("##") == std::string_view::npos ? name.size() : 1;
  for (auto start = source.begin(); start != source.end();) {
    const auto end = std::find_if_not(start, source.end(), is_name_letter);
    const std::string_view word(start, end);
    if (word.size() >= shortest && name.starts_with(word)) return true;
    start = std::find_if(end, source.end(), is_name_letter);
  }
  return false;
}

}  // namespace acl_tune
