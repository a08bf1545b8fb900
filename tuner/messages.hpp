#pragma once

#include <string>
#include <string_view>

#include "tuner/trials.hpp"

// What the tuner says as it goes. `position` is such as "[3/14]".
namespace acl_tune {

std::string round_status(std::string_view position, std::string_view case_name, const Trials& trials);
std::string winner_message(std::string_view position, const Winner& winner);
/// One line; the cache keeps the whole of a build log.
std::string failure_message(std::string_view case_name, const Trial& trial);

}  // namespace acl_tune
