#pragma once

#include <string>

#include "runtime/cache/database.hpp"
#include "runtime/core/problem.hpp"

// Why a cache lacks something, in words that name the part of the key that differs.
namespace acl_tune {

std::string why_no_binary(Database& database, const Identity& driver, const Variant& variant);

/// For a signature that has no winner at all on the driver's hardware model.
std::string why_no_winners(Database& database, const Identity& driver, const std::string& signature);

/// For a problem whose nearest tuned one is `nearest`.
std::string problem_difference(const ProblemKey& problem, const ProblemKey& nearest);

}  // namespace acl_tune
