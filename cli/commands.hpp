#pragma once

#include <vector>

#include "cli/command.hpp"

namespace acl_tune::cli {

Command cache_command();
Command devices_command();

/// In the order of the help text.
inline std::vector<Command> all_commands() {
  return {
      devices_command(),
      cache_command(),
  };
}

}  // namespace acl_tune::cli
