#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <cmath>
#include <cstdio>
#include <type_traits>

#include "cli/commands.hpp"
#include "runtime/core/error.hpp"
#include "runtime/core/text.hpp"

namespace acl_tune::cli {
namespace {

std::string why_not_positive(const std::string& text) {
  double value = 0;
  const bool positive = CLI::detail::lexical_cast(text, value) && std::isfinite(value) && value > 0;
  return positive ? "" : fmt::format("expected a number above 0, not '{}'", text);
}

template <typename T>
CLI::Option* bind(CLI::App& app, const Option& option, T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return app.add_flag(option.name, value, option.help);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return app.add_option(option.name, value, option.help)->type_name("N")->check(why_not_positive);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return app.add_option(option.name, value, option.help)->type_name(option.choices.empty() ? "TEXT" : "");
  } else {
    CLI::Option* added = app.add_option(option.name, value, option.help)->type_name("FILE");
    // Otherwise a repeated option would swallow the positional argument after it.
    if (option.name.starts_with('-')) added->allow_extra_args(false);
    return added->check([](const std::string& path) { return path.empty() ? "the file name is empty" : ""; });
  }
}

void add_command(CLI::App& parent, const Command& command, const Command*& chosen) {
  CLI::App& app = *parent.add_subcommand(command.name, command.summary);
  if (command.summary.empty()) app.group("");
  app.footer(command.examples.empty() ? "" : "Examples:\n  " + join(command.examples, "\n  "));
  for (const Option& option : command.options) {
    CLI::Option* added = std::visit([&](auto* value) { return bind(app, option, *value); }, option.value);
    added->required(option.required);
    if (!option.choices.empty()) added->transform(CLI::IsMember(option.choices, CLI::ignore_case));
  }
  for (const Command& subcommand : command.subcommands) add_command(app, subcommand, chosen);
  app.require_subcommand(command.subcommands.empty() ? 0 : 1);
  if (command.run) app.callback([&] { chosen = &command; });
}

/// The parser would only say that a command is required.
void reject_unknown_command(const std::vector<Command>& commands, char** words) {
  if (commands.empty() || *words == nullptr || **words == '-') return;
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == *words) return reject_unknown_command(command.subcommands, words + 1);
    if (!command.summary.empty()) names.push_back(command.name);
  }
  reject("unknown command '{}'; {}", *words, suggest(*words, names));
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("Compiles and tunes OpenCL kernels ahead of time, and keeps the results in one cache file.",
               "acl-tune");
  app.set_version_flag("--version", "acl-tune " ACL_TUNE_VERSION);
  app.require_subcommand(1);
  app.footer(
      "Examples:\n"
      "  acl-tune tune model.json --cache model.db\n"
      "  acl-tune bench model.json --cache model.db --strict\n"
      "  acl-tune tune --help");
  const std::vector<Command> commands = all_commands();
  const Command* chosen = nullptr;
  for (const Command& command : commands) add_command(app, command, chosen);
  if (argc < 2) {
    fmt::print(stderr, "{}", app.help());
    return kBadInput;
  }
  reject_unknown_command(commands, argv + 1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kBadInput;
  }
  return chosen->run();
}

int exit_status(Code code) {
  const bool input = code == Code::invalid_argument || code == Code::unsupported || code == Code::bad_cache;
  return input ? kBadInput : kFailed;
}

}  // namespace
}  // namespace acl_tune::cli

int main(int argc, char** argv) {
  using namespace acl_tune;
  int result = cli::kDone;
  const Status status = to_status([&] {
    result = cli::parse_and_run(argc, argv);
    if (std::fflush(stdout) != 0) fail(Code::io, "cannot write to standard output");
  });
  if (status.ok()) return result;
  std::fprintf(stderr, "acl-tune: %s\n", status.message.c_str());
  return cli::exit_status(status.code);
}
