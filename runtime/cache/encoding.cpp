#include "runtime/cache/encoding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>

namespace acl_tune {
namespace {

constexpr std::array<std::string_view, 3> kKindNames = {"gpu", "cpu", "host"};
constexpr std::array<std::string_view, 6> kOutcomeNames = {"measured",     "build_failed", "launch_failed",
                                                           "wrong_result", "timed_out",    "crashed"};

/// An unknown name gives the last value.
template <typename Enum>
Enum enum_of(std::span<const std::string_view> names, std::string_view name) {
  return static_cast<Enum>(std::find(names.begin(), names.end() - 1, name) - names.begin());
}

/// Calls visit(name, field) for each number or flag in the limits.
template <typename AnyLimits, typename Visit>
void for_each_limit(AnyLimits& limits, Visit visit) {
  visit("compute_units", limits.compute_units);
  visit("max_group_size", limits.max_group_size);
  visit("max_group_x", limits.max_group_extent[0]);
  visit("max_group_y", limits.max_group_extent[1]);
  visit("max_group_z", limits.max_group_extent[2]);
  visit("local_memory", limits.local_memory);
  visit("max_allocation", limits.max_allocation);
  visit("global_memory", limits.global_memory);
  visit("cache_bytes", limits.cache_bytes);
  visit("half_arithmetic", limits.half_arithmetic);
  visit("batch_modifier", limits.batch_modifier);
}

template <typename Number>
std::string numbers_text(const std::vector<Number>& values) {
  std::string text;
  for (const Number value : values) text += fmt::format("{}{}", text.empty() ? "" : " ", value);
  return text;
}

template <typename Number>
std::vector<Number> numbers_of(std::string_view text) {
  std::vector<Number> values;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(' ', start), text.size());
    std::from_chars(text.data() + start, text.data() + end, values.emplace_back());
    start = end + 1;
  }
  return values;
}

}  // namespace

std::string device_id(const Identity& driver) {
  std::vector<std::string_view> fields;
  fields.reserve(kIdentityFields.size());
  for (const IdentityField& field : kIdentityFields) fields.emplace_back(driver.*field.member);
  return digest_of_fields(fields);
}

Settings limits_as_settings(const Limits& limits) {
  Settings settings;
  settings.set("kind", kKindNames[static_cast<std::size_t>(limits.kind)]);
  for_each_limit(limits, [&](std::string_view name, std::int64_t value) { settings.set(name, value); });
  return settings;
}

Row device_row(const DeviceInfo& device) {
  Row row{&kDevices, {device_id(device.identity)}};
  for (const IdentityField& field : kIdentityFields) row.fields.push_back(device.identity.*field.member);
  row.fields.push_back(limits_as_settings(device.limits).text());
  row.fields.emplace_back("0");
  return row;
}

DeviceInfo device_of(const Row& row) {
  DeviceInfo device;
  for (const IdentityField& field : kIdentityFields) device.identity.*field.member = row[field.name];
  const Settings settings = settings_of(row["limits"]);
  device.limits.kind = enum_of<DeviceKind>(kKindNames, settings.word("kind"));
  // No limit is below its default, so that plans never divide by zero.
  for_each_limit(device.limits, [&]<typename Field>(std::string_view name, Field& field) {
    field = std::max(field, static_cast<Field>(settings.number(name)));
  });
  return device;
}

std::int64_t problem_size(const ProblemKey& problem) {
  std::int64_t size = 1;
  for (const std::int64_t extent : problem.extents) {
    if (__builtin_mul_overflow(size, std::max<std::int64_t>(extent, 1), &size)) {
      return std::numeric_limits<std::int64_t>::max();
    }
  }
  return size;
}

std::string extents_text(const ProblemKey& problem) { return numbers_text(problem.extents); }

ProblemKey problem_of(const Row& row) {
  return {row["signature"], row["pattern"], numbers_of<std::int64_t>(row["extents"])};
}

std::string search_id(std::string_view device, const ProblemKey& problem, std::string_view version) {
  return digest_of_fields({device, problem.signature, problem.pattern, extents_text(problem), version});
}

std::string search_id(const Row& row) { return search_id(row["device"], problem_of(row), row["version"]); }

Settings settings_of(std::string_view text) { return Settings::parse(text).value_or(Settings()); }

std::string reals_text(const std::vector<double>& values) { return numbers_text(values); }

std::vector<double> reals_of(std::string_view text) { return numbers_of<double>(text); }

std::string timing_text(const Timing& timing) {
  std::vector<double> values = timing.samples_us;
  values.insert(values.begin(), {timing.median_us, timing.low_us, timing.high_us});
  return reals_text(values);
}

Timing timing_of(std::string_view text) {
  const std::vector<double> values = reals_of(text);
  if (values.size() < 3) return {};
  return {values[0], values[1], values[2], {values.begin() + 3, values.end()}};
}

std::string_view outcome_name(Outcome outcome) { return kOutcomeNames[static_cast<std::size_t>(outcome)]; }

Trial trial_of(const Row& row) {
  const std::vector<double> at = reals_of(row["at_seconds"]);
  return {settings_of(row["choice"]), enum_of<Outcome>(kOutcomeNames, row["outcome"]),
          reals_of(row["samples"]), at.empty() ? 0 : at.front(), row["detail"]};
}

}  // namespace acl_tune
