#include "runtime/core/text.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace acl_tune {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t cost = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter != to[i - 1])});
      diagonal = std::exchange(row[i], cost);
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) {
    if (&part != parts.data()) result += separator;
    result += part;
  }
  return result;
}

std::string suggest(std::string_view unknown, const std::vector<std::string>& known) {
  constexpr std::size_t kLongestName = 64;
  const std::string typed = lower_case(unknown.substr(0, kLongestName));
  // An abbreviation counts as one slip.
  const auto distance = [&](const std::string& name) {
    const std::size_t edits = edit_distance(typed, lower_case(name));
    return typed.size() > 1 && name.starts_with(typed) ? std::min<std::size_t>(edits, 1) : edits;
  };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest == known.end()) return "there are none to choose from";
  if (2 * distance(*nearest) <= std::max(typed.size(), nearest->size())) {
    return fmt::format("did you mean '{}'?", *nearest);
  }
  return "expected one of " + join(known, ", ");
}

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace acl_tune
