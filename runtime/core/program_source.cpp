#include "runtime/core/program_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace acl_tune {
namespace {

constexpr std::string_view kNameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

struct Names {
  std::set<std::string_view> declared;
  std::set<std::string_view> macros;
};

std::string_view name_before(std::string_view line, char mark) {
  line = line.substr(0, line.find(mark));
  return line.substr(line.find_last_not_of(kNameLetters) + 1);
}

Names file_scope_names(std::string_view source) {
  constexpr std::string_view kDefine = "#define ";
  Names names;
  for (std::size_t start = 0; start < source.size();) {
    const std::size_t end = std::min(source.find('\n', start), source.size());
    std::string_view line = source.substr(start, end - start);
    start = end + 1;
    if (line.starts_with(kDefine)) {
      line.remove_prefix(kDefine.size());
      names.macros.insert(line.substr(0, line.find_first_not_of(kNameLetters)));
    } else if (line.starts_with("INLINE ") || line.starts_with("static ") || line.starts_with("kernel ")) {
      names.declared.insert(name_before(line, '('));
    } else if ((line.starts_with("typedef ") || line.starts_with("} ")) && line.ends_with(';')) {
      names.declared.insert(name_before(line, ';'));
    }
  }
  return names;
}

}  // namespace

std::string kernel_symbol(const Variant& variant, std::string_view name) {
  constexpr std::size_t kSuffixDigits = 12;
  if (!variant.family->batchable) return std::string(name);
  return fmt::format("{}_{}", name, variant.key().substr(0, kSuffixDigits));
}

std::string program_source(std::span<const Variant> variants) {
  std::string text;
  for (const Variant& variant : variants) {
    Names names = variant.family->batchable ? file_scope_names(variant.family->source) : Names{};
    for (const auto& [name, value] : variant.options.values()) {
      text += fmt::format("#define {} {}\n", name, value);
      names.macros.insert(name);
    }
    for (const std::string_view name : names.declared) {
      text += fmt::format("#define {} {}\n", name, kernel_symbol(variant, name));
    }
    text += fmt::format("#line 1\n{}\n", variant.family->source);
    names.macros.merge(names.declared);
    for (const std::string_view name : names.macros) text += fmt::format("#undef {}\n", name);
  }
  return text;
}

}  // namespace acl_tune
