#include "runtime/cache/misses.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/cache/encoding.hpp"
#include "runtime/core/tensor.hpp"
#include "runtime/core/text.hpp"

namespace acl_tune {
namespace {

using Differences = std::vector<std::string>;

std::string contrast(std::string_view field, std::string_view here, std::string_view cached) {
  return fmt::format("{} is '{}' here but '{}' in the cache", field, here, cached);
}

Differences differences(const Identity& here, const Identity& cached) {
  Differences found;
  for (const auto& [name, member] : kIdentityFields) {
    if (here.*member != cached.*member) found.push_back(contrast(name, here.*member, cached.*member));
  }
  // The model is made of other fields, so it is news only when it differs alone.
  if (found.size() > 1 && here.model != cached.model) found.erase(found.begin());
  return found;
}

Differences differences(const Variant& here, const Row& cached) {
  Differences found;
  const Settings theirs = settings_of(cached["options"]);
  Settings::Map names = here.options.values();
  names.insert(theirs.values().begin(), theirs.values().end());
  for (const auto& entry : names) {
    const std::string& name = entry.first;
    if (here.options.word(name) != theirs.word(name)) {
      found.push_back(contrast("option " + name, here.options.word(name), theirs.word(name)));
    }
  }
  if (here.family->source_hash != cached["source_hash"]) {
    found.emplace_back("the source, a header or the build options have changed since the cache was made");
  }
  return found;
}

/// The shortest of the rows' lists of differences, as text.
template <typename Compare>
std::string fewest(const std::vector<Row>& rows, Compare compare) {
  Differences best;
  for (const Row& row : rows) {
    Differences found = compare(row);
    if (&row == rows.data() || found.size() < best.size()) best = std::move(found);
  }
  return join(best, ", and ");
}

/// The devices of the same hardware model, or else some others.
std::vector<Row> similar_devices(Database& database, const Identity& driver) {
  const std::vector<Row> rows = select(database, kDevices, {{{"model", driver.model}}, "LIMIT 16"});
  return rows.empty() ? select(database, kDevices, {{}, "LIMIT 128"}) : rows;
}

}  // namespace

std::string why_no_binary(Database& database, const Identity& driver, const Variant& variant) {
  const std::string device = device_id(driver);
  const std::vector<Row> family =
      select(database, kVariants, {{{"device", device}, {"family", variant.family->name}, {"launched", ""}}});
  if (!family.empty()) return fewest(family, [&](const Row& row) { return differences(variant, row); });
  if (select_one(database, kVariants, {{{"device", device}}, "LIMIT 1"})) {
    return fmt::format("no variant of {} was compiled for this driver", variant.family->name);
  }
  std::vector<Row> others = similar_devices(database, driver);
  std::erase_if(others, [&](const Row& row) { return row["id"] == device; });
  if (others.empty()) return "it holds no binaries";
  return fewest(others, [&](const Row& row) { return differences(driver, device_of(row).identity); });
}

std::string why_no_winners(Database& database, const Identity& driver, const std::string& signature) {
  const std::string operation = signature.substr(0, signature.find(' '));
  const std::optional<Row> other_types = select_one(database, kWinners,
                                                    {{{"model", driver.model}},
                                                     "AND signature > ? AND signature < ? LIMIT 1",
                                                     {operation + " ", operation + "!"}});
  if (other_types) return contrast("the data type (dtype) signature", signature, (*other_types)["signature"]);
  const std::vector<Row> devices = similar_devices(database, driver);
  if (devices.empty() || devices.front()["model"] == driver.model) {
    return fmt::format("operator {} was not tuned on this hardware", operation);
  }
  const Row& closest = *std::ranges::min_element(
      devices, {}, [&](const Row& row) { return differences(driver, device_of(row).identity).size(); });
  return contrast("the hardware model", driver.model, closest["model"]);
}

std::string problem_difference(const ProblemKey& problem, const ProblemKey& nearest) {
  Differences found;
  if (problem.extents != nearest.extents) {
    found.push_back(contrast("the shape", to_text(problem.extents), to_text(nearest.extents)));
  }
  if (problem.pattern != nearest.pattern)
    found.push_back(contrast("the pattern", problem.pattern, nearest.pattern));
  return join(found, ", and ");
}

}  // namespace acl_tune
