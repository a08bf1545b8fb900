#pragma once

#include <vector>

#include "cli/command.hpp"

namespace acl_tune::cli {

Command devices_command();
Command init_command();
Command variants_command();
Command compile_command();
Command tune_command();
Command bench_command();
Command run_command();
Command cache_command();
Command report_command();
Command worker_command();

/// In the order of the help text.
inline std::vector<Command> all_commands() {
  return {devices_command(), init_command(), variants_command(), compile_command(), tune_command(),
          bench_command(),   run_command(),  cache_command(),    report_command(),  worker_command()};
}

}  // namespace acl_tune::cli
