#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "runtime/core/error.hpp"
#include "runtime/formats/file.hpp"
#include "tuner/custom/draft.hpp"

namespace acl_tune::cli {
namespace {

struct InitArguments {
  std::filesystem::path source;
  std::filesystem::path output;
  std::string kernel;
};

int write_draft(const InitArguments& arguments) {
  std::filesystem::path output = arguments.output;
  if (output.empty()) output = std::filesystem::path(arguments.source).replace_extension(".json");
  const std::string text = draft_description(arguments.source, arguments.kernel, output.parent_path());
  if (std::filesystem::is_regular_file(output))
    reject("{} exists already; name another file with --output", output.string());
  write_file(output, text);
  fmt::print(stderr,
             "Wrote {0}. Its sizes, shapes and parameter values are guesses: correct them, then run\n"
             "  acl-tune tune {0} --cache kernels.db\n",
             output.string());
  return kDone;
}

}  // namespace

Command init_command() {
  const auto arguments = std::make_shared<InitArguments>();
  return {
      .name = "init",
      .summary = "Write a first description of one of your own kernels, from its signature",
      .examples = {"acl-tune init blur.cl", "acl-tune init filters.cl --kernel sobel --output sobel.json"},
      .options = {{"SOURCE", "The OpenCL C file", &arguments->source, true},
                  {"--kernel", "The kernel's name, unless there is only one", &arguments->kernel},
                  {"--output", "The file to write (default: SOURCE with .json for its ending)",
                   &arguments->output}},
      .run = [arguments] { return write_draft(*arguments); }};
}

}  // namespace acl_tune::cli
