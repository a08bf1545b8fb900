#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/work.hpp"
#include "runtime/core/error.hpp"
#include "runtime/core/text.hpp"
#include "tuner/bench.hpp"
#include "tuner/custom/load.hpp"
#include "tuner/npy.hpp"

namespace acl_tune::cli {
namespace {

struct RunArguments : RuntimeArguments {
  std::filesystem::path workload;
  std::string name;
  std::vector<std::filesystem::path> inputs;
  std::vector<std::filesystem::path> outputs;
};

const Case& find_case(const Workload& workload, const RunArguments& arguments) {
  if (arguments.name.empty() && workload.cases.size() == 1) return workload.cases.front();
  std::vector<std::string> names;
  for (const Case& item : workload.cases) {
    if (item.name == arguments.name) return item;
    names.push_back(item.name);
  }
  if (arguments.name.empty())
    reject("{} has several cases; name one with --case", arguments.workload.string());
  reject("{} has no case '{}'; {}", arguments.workload.string(), arguments.name,
         suggest(arguments.name, names));
}

void check_count(const Case& item, std::string_view what, std::size_t tensors, std::size_t files) {
  if (files == tensors) return;
  reject("case '{}' has {}, but --{} was given {}", item.name, counted(tensors, what), what,
         counted(files, "time"));
}

/// An output must not replace the cache, the workload or another output.
void check_outputs(const RunArguments& arguments) {
  std::vector<std::filesystem::path> taken;
  for (const auto& path : {arguments.workload, arguments.options.cache}) {
    if (!path.empty()) taken.push_back(path);
  }
  const auto resolved = [](const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
  };
  for (const std::filesystem::path& output : arguments.outputs) {
    if (!std::filesystem::is_other(output) && std::ranges::count(taken, resolved(output), resolved) > 0) {
      reject("--output {} would overwrite the workload, the cache or another output", output.string());
    }
    taken.push_back(output);
  }
}

int run_one_case(const RunArguments& arguments) {
  const Results results;
  const Workload workload = load_workload(arguments.workload);
  const Case& item = find_case(workload, arguments);
  check_count(item, "input", item.call.inputs.size(), arguments.inputs.size());
  check_count(item, "output", item.call.outputs.size(), arguments.outputs.size());
  check_outputs(arguments);
  std::vector<Bytes> inputs;
  for (std::size_t i = 0; i < arguments.inputs.size(); ++i) {
    const std::string label = fmt::format("inputs[{}] of case '{}'", i, item.name);
    inputs.push_back(read_npy(arguments.inputs[i], item.call.inputs[i], label));
  }
  const OpenDevice device(choose_device(arguments.device));
  const RunResult result = run_case(device, item, inputs, arguments.runtime_options());
  for (std::size_t i = 0; i < result.outputs.size(); ++i) {
    write_npy(arguments.outputs[i], item.call.outputs[i], result.outputs[i]);
  }
  Progress progress;
  arguments.report_misses(item.name, result.selection, progress);
  progress.message(fmt::format("{}: {} choice {}, with {} compiled from source", item.name,
                               match_name(result.selection.match), result.selection.choice,
                               counted(result.source_builds, "program")));
  return kDone;
}

}  // namespace

Command run_command() {
  const auto arguments = std::make_shared<RunArguments>();
  return {.name = "run",
          .summary = "Run one case on .npy files",
          .examples = {"acl-tune run model.json --case bert --input x.npy --output y.npy",
                       "acl-tune run model.json --case gate --input a.npy --input b.npy --output y.npy \\\n"
                       "      --cache model.db --strict"},
          .options = arguments->after(
              {workload_option(arguments->workload),
               {"--case", "The case's name, unless there is only one", &arguments->name},
               {"--input", "A .npy file for each input, in order", &arguments->inputs},
               {"--output", "A .npy file to write for each output, in order", &arguments->outputs, true}}),
          .run = [arguments] {
            return naming_workload(arguments->workload, [&] { return run_one_case(*arguments); });
          }};
}

}  // namespace acl_tune::cli
