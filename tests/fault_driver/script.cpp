#include "tests/fault_driver/script.hpp"

#include <cstdio>
#include <stdexcept>

namespace acl_tune::fault {
namespace {

constexpr std::string_view kKeys =
    " call kernel source define from local modifier after times fail hang crash delay skip corrupt time "
    "factor"
    " noise seed drift over timestamps name vendor version driver platform platform_version type units"
    " max_group max_extent local_memory max_allocation global_memory kernel_max_group add_extension"
    " vendor_id claimed_max_group hide_extension scheduling stub_binary accept_any_binary quick_builds ";

void add_word(Rule& rule, const std::string& word) {
  if (word.empty()) return;
  const std::size_t equals = word.find('=');
  const std::string key = word.substr(0, equals);
  if (kKeys.find(" " + key + " ") == std::string_view::npos)
    throw std::invalid_argument("unknown word in the fault script: " + key);
  rule[key] = equals == std::string::npos ? "" : word.substr(equals + 1);
}

}  // namespace

std::vector<Rule> parse_script(std::string_view script) {
  std::vector<Rule> rules(1);
  std::string word;
  char quote = 0;
  for (const char letter : std::string(script) + ';') {
    if (quote ? letter == quote : letter == '\'' || letter == '"') {
      quote = quote ? '\0' : letter;
    } else if (quote || (letter != ' ' && letter != ';' && letter != '\n')) {
      word += letter;
    } else {
      add_word(rules.back(), word);
      word.clear();
      if (letter != ' ') rules.emplace_back();
    }
  }
  if (quote) throw std::invalid_argument("an open quote in the fault script");
  std::erase(rules, Rule{});
  return rules;
}

Extent parse_extent(const std::string& text) {
  Extent extent = {1, 1, 1};
  std::sscanf(text.c_str(), "%zux%zux%zu", &extent[0], &extent[1], &extent[2]);
  return extent;
}

}  // namespace acl_tune::fault
