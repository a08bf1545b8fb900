#pragma once

#include <filesystem>
#include <string>

#include "cli/command.hpp"

// The options that several commands share.
namespace acl_tune::cli {

inline Option device_option(std::string& device) {
  return {"--device", "An index, part of a name, or 'host' (default: the first GPU, else the first device)",
          &device};
}

inline Option json_option(bool& json) { return {"--json", "Print one JSON object instead", &json}; }

inline Option workload_option(std::filesystem::path& workload) {
  return {"WORKLOAD", "A JSON file that lists the calls", &workload, true};
}

}  // namespace acl_tune::cli
