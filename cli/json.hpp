#pragma once

#include <nlohmann/json.hpp>

#include <string>

namespace acl_tune::cli {

using Json = nlohmann::ordered_json;

/// What --json prints. Drivers' strings need not be valid UTF-8.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace acl_tune::cli
