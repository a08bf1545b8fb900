#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/cache/records.hpp"
#include "runtime/cache/rows.hpp"

// How records are written as rows. Every id is a digest of contents, so it is the same in every file.
namespace acl_tune {

struct IdentityField {
  std::string_view name;
  std::string Identity::*member;
};

/// In the order of the columns of the devices table.
inline constexpr std::array<IdentityField, 8> kIdentityFields = {{
    {"model", &Identity::model},
    {"platform_name", &Identity::platform_name},
    {"platform_version", &Identity::platform_version},
    {"device_vendor", &Identity::device_vendor},
    {"device_name", &Identity::device_name},
    {"device_version", &Identity::device_version},
    {"driver_version", &Identity::driver_version},
    {"abi", &Identity::abi},
}};

std::string device_id(const Identity& driver);
Row device_row(const DeviceInfo& device);
DeviceInfo device_of(const Row& row);
Settings limits_as_settings(const Limits& limits);

/// The product of the extents, by which winners are ordered.
std::int64_t problem_size(const ProblemKey& problem);
std::string extents_text(const ProblemKey& problem);
/// Of a row of winners or searches.
ProblemKey problem_of(const Row& row);

/// Names the tuning of one problem, at one family version, on one driver.
std::string search_id(std::string_view device, const ProblemKey& problem, std::string_view version);
/// Of a row of winners or searches.
std::string search_id(const Row& row);

/// Empty settings, which nothing accepts as a choice, if the text is malformed.
Settings settings_of(std::string_view text);

std::string reals_text(const std::vector<double>& values);
std::vector<double> reals_of(std::string_view text);
std::string timing_text(const Timing& timing);
Timing timing_of(std::string_view text);

std::string_view outcome_name(Outcome outcome);
Trial trial_of(const Row& row);

}  // namespace acl_tune
