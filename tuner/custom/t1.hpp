#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

#include "runtime/formats/json.hpp"

// T1, the format in which Kernel Tuner and KTT take a tuning problem.
namespace acl_tune {

bool is_t1(const JsonValue& json);

/// The same problem as one of our descriptions, whose files are relative to the same folder.
std::string description_from_t1(const JsonValue& json, const std::filesystem::path& folder);

struct T1Budget {
  std::optional<double> seconds;
  std::optional<double> configurations;
  std::optional<double> fraction;
};

T1Budget read_t1_budget(const JsonValue& json);

}  // namespace acl_tune
