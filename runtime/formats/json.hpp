#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace acl_tune {

inline constexpr std::size_t kMaxJsonBytes = std::size_t{32} << 20;
inline constexpr std::size_t kMaxJsonDepth = 32;

/// A value in a parsed document, which it keeps alive. Reading it as the wrong kind throws
/// Code::invalid_argument with its path, as in "inputs[0].shape: must be a list, but is 5".
class JsonValue {
 public:
  /// Skips a byte-order mark and comments. Rejects bad syntax, with line and column, a repeated key, and
  /// text past the limits above. Messages leave the file's name to the caller.
  static JsonValue parse(std::string_view text);

  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_string() const;
  [[nodiscard]] bool is_number() const;
  [[nodiscard]] bool is_boolean() const;

  [[nodiscard]] bool boolean() const;
  /// Also accepts a whole number written as 128.0 or 1e3.
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] double number() const;
  [[nodiscard]] const std::string& string() const;

  /// The length of a list.
  [[nodiscard]] std::size_t size() const;
  /// The elements of a list that may have at most `most`.
  [[nodiscard]] std::vector<JsonValue> items(std::size_t most) const;

  /// An object's keys, sorted.
  [[nodiscard]] std::vector<std::string> keys() const;
  /// Empty if the object lacks the key or its value is null.
  [[nodiscard]] std::optional<JsonValue> find(std::string_view key) const;
  [[nodiscard]] JsonValue at(std::string_view key) const;
  /// Rejects any other key of the object, suggesting the nearest.
  void allow_keys(const std::vector<std::string>& known) const;

  /// Throws "path: why".
  [[noreturn]] void refuse(std::string_view why) const;
  /// The same value, with the paths in messages starting from it.
  [[nodiscard]] JsonValue as_root() const { return {value_, {}}; }
  /// Such as "inputs[0].shape".
  [[nodiscard]] const std::string& path() const { return path_; }
  /// The value as compact JSON.
  [[nodiscard]] std::string dump() const;

 private:
  JsonValue(std::shared_ptr<const nlohmann::json> value, std::string path)
      : value_(std::move(value)), path_(std::move(path)) {}

  void expect(bool holds, std::string_view kind) const;

  std::shared_ptr<const nlohmann::json> value_;
  std::string path_;
};

/// The text as a JSON string, quotes included. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

/// These put together values that are JSON already.
using JsonMembers = std::vector<std::pair<std::string, std::string>>;
std::string json_object(const JsonMembers& members);
std::string json_list(const std::vector<std::string>& items);

}  // namespace acl_tune
