#include "cli/work.hpp"

#include <atomic>
#include <csignal>
#include <cstdlib>

#include "cli/options.hpp"
#include "runtime/cache/cache.hpp"
#include "runtime/core/error.hpp"

namespace acl_tune::cli {
namespace {

/// A signal handler can reach nothing but a global.
std::atomic<bool> interrupted = false;

void catch_interruptions() {
  struct sigaction action {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

}  // namespace

std::vector<Option> WorkerArguments::after(std::vector<Option> own) {
  own.insert(
      own.end(),
      {{"--cache", "The cache to create or add to", &cache, true},
       device_option(device),
       {"--jobs", "Programs to build at once (default: one a core, up to 8)", &workers.jobs},
       {"--timeout", "Seconds after which a launch has hung; a build gets six times that (default: 20)",
        &workers.timeout},
       {"--shard", "I/N: do only the I-th of N shares of the work, counting from 1", &shard}});
  return own;
}

WorkerOptions WorkerArguments::worker_options(double budget) const {
  constexpr std::size_t kMostJobs = 256;
  if (workers.jobs > kMostJobs) reject("--jobs must be at most {}", kMostJobs);
  WorkerOptions options = workers;
  options.deadline = {seconds_now() + budget, &interrupted};
  if (const char* program = std::getenv("ACL_TUNE_WORKER")) options.program = program;
  return options;
}

std::vector<Option> RuntimeArguments::after(std::vector<Option> own) {
  own.insert(own.end(), {{"--cache", "The cache to run from; it is only read", &options.cache},
                         {"--strict", "Fail rather than compile", &options.strict},
                         device_option(device)});
  return own;
}

Options RuntimeArguments::runtime_options() const {
  if (!options.cache.empty()) Cache::open_to_read(options.cache);
  return options;
}

void RuntimeArguments::report_misses(const std::string& name, const Selection& selection,
                                     Progress& progress) const {
  if (options.cache.empty()) return;
  for (const std::string& miss : selection.misses) progress.message(fmt::format("{}: {}", name, miss));
}

Device WorkerArguments::open_device() const {
  Device chosen = choose_device(device);
  // Only now, since a driver may set handlers of its own as it loads.
  catch_interruptions();
  return chosen;
}

Reporter reporter_for(Progress& progress) {
  return {[&progress](std::string_view text) { progress.status(text); },
          [&progress](std::string_view text) { progress.message(text); }};
}

int naming_workload(const std::filesystem::path& workload, const std::function<int()>& command) {
  try {
    return command();
  } catch (const Error& error) {
    if (workload.empty() || !std::string_view(error.what()).starts_with("case '")) throw;
    fail(error.code(), "{}: {}", workload.string(), error.what());
  }
}

std::string match_name(Match match) {
  return match == Match::exact ? "exact" : match == Match::nearest ? "nearest" : "default";
}

std::string origin_name(Origin origin) {
  return origin == Origin::source ? "source" : origin == Origin::host ? "host" : "cache";
}

}  // namespace acl_tune::cli
