#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace acl_tune::reference {

using PartJudge = std::function<std::optional<std::string>(std::int64_t first, std::int64_t end)>;

/// The first error in `total` elements. Many are judged on all cores, in parts that start at multiples of
/// `unit`.
std::optional<std::string> judge_in_parts(std::int64_t total, std::int64_t unit, const PartJudge& judge);

}  // namespace acl_tune::reference
