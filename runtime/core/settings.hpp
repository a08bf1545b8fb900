#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace acl_tune {

/// Named values with one canonical text: a variant's options, or the tuner's choice.
class Settings {
 public:
  using Map = std::map<std::string, std::string, std::less<>>;

  Settings() = default;
  Settings(std::initializer_list<Map::value_type> values) : values_(values) {}
  /// The inverse of text(); empty if the text is not of that form.
  static std::optional<Settings> parse(std::string_view text);

  Settings& set(std::string_view name, std::string_view value);
  Settings& set(std::string_view name, std::int64_t value);
  Settings& erase(std::string_view name);

  /// Empty if the name is absent.
  [[nodiscard]] std::string_view word(std::string_view name) const;
  /// `fallback` if the name is absent or its value is not an integer.
  [[nodiscard]] std::int64_t number(std::string_view name, std::int64_t fallback = 0) const;
  /// "a=1 b=x", sorted by name. A space or backslash in a value has a backslash before it.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] const Map& values() const { return values_; }

  bool operator==(const Settings&) const = default;
  bool operator<(const Settings& other) const { return values_ < other.values_; }

 private:
  Map values_;
};

/// What the tuner picks for a problem: variant, local work size, work per item and so on.
using Choice = Settings;

}  // namespace acl_tune
