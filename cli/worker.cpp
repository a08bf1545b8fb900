#include <memory>

#include "cli/commands.hpp"
#include "tuner/worker/worker_main.hpp"

namespace acl_tune::cli {

Command worker_command() {
  struct Arguments {
    std::string device;
    std::filesystem::path folder;
  };
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "worker",
          .options = {{"DEVICE", "", &arguments->device, true}, {"FOLDER", "", &arguments->folder, true}},
          .run = [arguments]() -> int { run_worker(arguments->device, arguments->folder); }};
}

}  // namespace acl_tune::cli
