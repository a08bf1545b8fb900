#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace acl_tune::cli {

/// Exit statuses. A command that throws an Error gets the one that fits its code.
inline constexpr int kDone = 0;
inline constexpr int kFailed = 1;
inline constexpr int kBadInput = 2;

/// One option, flag (a bool) or positional argument (a name without dashes).
struct Option {
  std::string name;  ///< Such as "--cache" or "WORKLOAD".
  std::string help;
  /// Receives the value. A number must be finite and above 0.
  std::variant<bool*, std::string*, std::filesystem::path*, std::vector<std::filesystem::path>*, double*,
               std::size_t*>
      value;
  bool required = false;
  std::vector<std::string> choices;  ///< The words allowed, if they are limited.
};

/// A command as data, so that only main.cpp has to compile the argument parser.
struct Command {
  std::string name;
  std::string summary;  ///< Empty hides the command.
  std::vector<std::string> examples;
  std::vector<Option> options;
  std::function<int()> run;  ///< Owns what the options point to, and returns the exit status.
  std::vector<Command> subcommands;
};

}  // namespace acl_tune::cli
