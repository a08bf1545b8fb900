#include "runtime/formats/json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "runtime/core/error.hpp"
#include "runtime/core/text.hpp"

namespace acl_tune {
namespace {

using nlohmann::json;

std::string member_path(std::string_view parent, std::string_view key) {
  return fmt::format("{}{}{}", parent, parent.empty() ? "" : ".", key);
}

std::string shortened(std::string text, std::size_t most = 60) {
  if (text.size() <= most) return text;
  while (most > 0 && (text[most] & 0xc0) == 0x80) --most;  // Not in the middle of a character.
  return text.substr(0, most) + "...";
}

[[noreturn]] void refuse_at(std::string_view path, std::string_view why) {
  reject("{}{}{}", path, path.empty() ? "" : ": ", why);
}

/// Builds a document as the library's own parser does, but refuses repeated keys and deep nesting.
class Builder {
 public:
  explicit Builder(json& root) : root_(root) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(std::move(value)); }
  static bool binary(json::binary_t& /*value*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(json::object()); }
  bool start_array(std::size_t /*size*/) { return open(json::array()); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& key) {
    Level& level = open_.back();
    level.key = std::move(key);
    if (level.container->contains(level.key)) refuse_at(path(), "this key appears twice");
    return true;
  }

  static bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                          const json::exception& error) {
    const std::string_view message = error.what();  // Starts with the library's code in brackets.
    reject("not valid JSON: {}", shortened(std::string(message.substr(message.find("] ") + 2)), 300));
  }

 private:
  struct Level {
    json* container;
    std::string key;
  };

  json& next() {
    if (open_.empty()) return root_;
    json& container = *open_.back().container;
    return container.is_array() ? container.emplace_back() : container[open_.back().key];
  }

  bool add(json value) {
    next() = std::move(value);
    return true;
  }

  bool open(json container) {
    if (open_.size() == kMaxJsonDepth) reject("is nested too deeply: the limit is {} levels", kMaxJsonDepth);
    json& place = next() = std::move(container);
    open_.push_back({&place});
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  [[nodiscard]] std::string path() const {
    std::string result;
    for (const Level& level : open_) {
      result = level.container->is_array() ? fmt::format("{}[{}]", result, level.container->size() - 1)
                                           : member_path(result, shortened(level.key));
    }
    return result;
  }

  json& root_;
  std::vector<Level> open_;
};

}  // namespace

JsonValue JsonValue::parse(std::string_view text) {
  if (text.size() > kMaxJsonBytes) reject("is too large: the limit is {} bytes", kMaxJsonBytes);
  // The parser would take a NUL for the end of the text.
  if (text.find('\0') != std::string_view::npos) {
    reject("holds NUL bytes, as UTF-16 and binary files do; JSON must be saved as UTF-8");
  }
  auto root = std::make_shared<json>();
  Builder builder(*root);
  json::sax_parse(text, &builder, json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  return {std::move(root), {}};
}

bool JsonValue::is_object() const { return value_->is_object(); }
bool JsonValue::is_list() const { return value_->is_array(); }
bool JsonValue::is_string() const { return value_->is_string(); }
bool JsonValue::is_number() const { return value_->is_number(); }
bool JsonValue::is_boolean() const { return value_->is_boolean(); }

bool JsonValue::boolean() const {
  expect(is_boolean(), "true or false");
  return value_->get<bool>();
}

std::int64_t JsonValue::integer() const {
  expect(is_number() && std::trunc(number()) == number(), "a whole number");
  // Above 2^53 a number with a point or an exponent no longer names one integer.
  const bool fits = value_->is_number_float()
                        ? std::abs(number()) <= 0x1p53
                        : !value_->is_number_unsigned() || value_->get<std::int64_t>() >= 0;
  if (!fits) refuse(dump() + " is too large");
  return value_->get<std::int64_t>();
}

std::int64_t JsonValue::integer(std::int64_t least, std::int64_t most) const {
  const std::int64_t value = integer();
  if (value < least || value > most) refuse(fmt::format("{} is outside {} to {}", value, least, most));
  return value;
}

double JsonValue::number() const {
  expect(is_number(), "a number");
  return value_->get<double>();
}

const std::string& JsonValue::string() const {
  expect(is_string(), "a string");
  return value_->get_ref<const std::string&>();
}

std::size_t JsonValue::size() const {
  expect(is_list(), "a list");
  return value_->size();
}

std::vector<JsonValue> JsonValue::items(std::size_t most) const {
  if (size() > most) refuse(fmt::format("has {} entries, but the limit is {}", size(), most));
  std::vector<JsonValue> result;
  for (const json& item : *value_) {
    result.push_back({{value_, &item}, fmt::format("{}[{}]", path_, result.size())});
  }
  return result;
}

std::vector<std::string> JsonValue::keys() const {
  expect(is_object(), "an object");
  std::vector<std::string> result;
  for (const auto& member : value_->get_ref<const json::object_t&>()) result.push_back(member.first);
  return result;
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  expect(is_object(), "an object");
  const auto member = value_->find(key);
  if (member == value_->end() || member->is_null()) return std::nullopt;
  return JsonValue({value_, &*member}, member_path(path_, key));
}

JsonValue JsonValue::at(std::string_view key) const {
  std::optional<JsonValue> member = find(key);
  if (!member) refuse_at(member_path(path_, key), "is missing");
  return std::move(*member);
}

void JsonValue::allow_keys(const std::vector<std::string>& known) const {
  for (const std::string& key : keys()) {
    if (std::ranges::find(known, key) != known.end()) continue;
    refuse(fmt::format("unknown key '{}'; {}", shortened(key), suggest(key, known)));
  }
}

void JsonValue::refuse(std::string_view why) const { refuse_at(path_, why); }

std::string JsonValue::dump() const { return value_->dump(); }

void JsonValue::expect(bool holds, std::string_view kind) const {
  if (!holds) refuse(fmt::format("must be {}, but is {}", kind, shortened(dump())));
}

std::string json_string(std::string_view text) {
  return json(text).dump(-1, ' ', false, json::error_handler_t::replace);
}

std::string json_object(const JsonMembers& members) {
  std::vector<std::string> texts;
  texts.reserve(members.size());
  for (const auto& [key, value] : members) texts.push_back(json_string(key) + ": " + value);
  return "{" + join(texts, ", ") + "}";
}

std::string json_list(const std::vector<std::string>& items) { return "[" + join(items, ", ") + "]"; }

}  // namespace acl_tune
