#include "compiler/compile.hpp"

#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/work.hpp"
#include "tuner/custom/load.hpp"

namespace acl_tune::cli {
namespace {

struct CompileArguments : WorkerArguments {
  std::filesystem::path workload;
  std::string op;
};

std::string as_text(const CompileSummary& summary) {
  std::string text;
  for (const Unbuilt& item : summary.skipped)
    text += fmt::format("skipped {}: {}\n", item.variant, item.reason);
  for (const Unbuilt& item : summary.failed) text += fmt::format("failed {}\n", item.variant);
  return text + fmt::format("{} built, {} already in the cache, {} skipped, {} failed\n",
                            counted(summary.built, "variant"), summary.present, summary.skipped.size(),
                            summary.failed.size());
}

int compile_variants(const CompileArguments& arguments) {
  const Results results;
  CompileOptions options{{.op = arguments.op}, Shard::parse(arguments.shard), arguments.worker_options()};
  if (!arguments.workload.empty()) options.filter.workload = load_workload(arguments.workload);
  Progress progress;
  const CompileSummary summary =
      compile(arguments.open_device(), arguments.cache, options, reporter_for(progress));
  progress.clear();
  results.print(as_text(summary));
  if (summary.stopped) progress.message("interrupted; the same command builds the rest");
  return summary.failed.empty() && !summary.stopped ? kDone : kFailed;
}

}  // namespace

Command compile_command() {
  const auto arguments = std::make_shared<CompileArguments>();
  return {.name = "compile",
          .summary = "Build variants and store their binaries, without tuning",
          .examples = {"acl-tune compile --cache all.db", "acl-tune compile model.json --cache model.db",
                       "acl-tune compile --op mul --cache mul.db --jobs 4"},
          .options = arguments->after(
              {{"WORKLOAD", "Only the variants that can serve this file's calls", &arguments->workload},
               {"--op", "Only this operator's variants", &arguments->op}}),
          .run = [arguments] {
            return naming_workload(arguments->workload, [&] { return compile_variants(*arguments); });
          }};
}

}  // namespace acl_tune::cli
