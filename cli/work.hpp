#pragma once

#include <acl_tune/context.hpp>

#include <filesystem>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "compiler/device.hpp"
#include "compiler/process/worker.hpp"
#include "compiler/session.hpp"

// What the commands that work on a device share.
namespace acl_tune::cli {

/// The arguments of a command that writes a cache through worker processes.
struct WorkerArguments {
  std::string device;
  std::filesystem::path cache;
  std::string shard = "1/1";
  WorkerOptions workers;

  /// Those that follow a command's own.
  std::vector<Option> after(std::vector<Option> own);
  [[nodiscard]] WorkerOptions worker_options(double budget = kForever) const;
  /// From then on, Ctrl-C and SIGTERM end the work in good order; a second one ends it at once.
  [[nodiscard]] Device open_device() const;
};

/// The arguments of a command that runs from a cache, as an application does.
struct RuntimeArguments {
  std::string device;
  Options options;

  std::vector<Option> after(std::vector<Option> own);
  /// The runtime would carry on without a cache that it cannot open; here that is bad input.
  [[nodiscard]] Options runtime_options() const;
  void report_misses(const std::string& name, const Selection& selection, Progress& progress) const;
};

Reporter reporter_for(Progress& progress);

/// Puts the file's name before the message of an Error about one of its cases.
int naming_workload(const std::filesystem::path& workload, const std::function<int()>& command);

/// "exact", "nearest" or "default".
std::string match_name(Match match);
std::string origin_name(Origin origin);

}  // namespace acl_tune::cli
