#include "runtime/core/settings.hpp"

#include <charconv>

namespace acl_tune {

std::optional<Settings> Settings::parse(std::string_view text) {
  Settings settings;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t equals = text.find_first_of("= ", at);
    if (equals == at || equals == std::string_view::npos || text[equals] != '=') return std::nullopt;
    const std::string_view name = text.substr(at, equals - at);
    std::string value;
    for (at = equals + 1; at < text.size() && text[at] != ' '; ++at) {
      if (text[at] == '\\' && ++at == text.size()) return std::nullopt;
      value += text[at];
    }
    settings.set(name, value);
  }
  return settings;
}

Settings& Settings::set(std::string_view name, std::string_view value) {
  values_.insert_or_assign(std::string(name), std::string(value));
  return *this;
}

Settings& Settings::set(std::string_view name, std::int64_t value) {
  return set(name, std::to_string(value));
}

Settings& Settings::erase(std::string_view name) {
  values_.erase(std::string(name));
  return *this;
}

std::string_view Settings::word(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::string_view() : found->second;
}

std::int64_t Settings::number(std::string_view name, std::int64_t fallback) const {
  const std::string_view value = word(name);
  std::int64_t result = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), result);
  return error == std::errc() && end == value.data() + value.size() ? result : fallback;
}

std::string Settings::text() const {
  std::string result;
  for (const auto& [name, value] : values_) {
    if (!result.empty()) result += ' ';
    result += name;
    result += '=';
    for (const char letter : value) {
      if (letter == ' ' || letter == '\\') result += '\\';
      result += letter;
    }
  }
  return result;
}

}  // namespace acl_tune
