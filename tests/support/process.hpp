#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "tests/support/paths.hpp"

namespace acl_tune::test {

/// Changes to the test's own environment. A variable with no value is removed.
using Environment = std::map<std::string, std::optional<std::string>>;

struct Outcome {
  int status = 0;  ///< The exit status, or 128 plus the signal that ended the program.
  std::string out;
  std::string err;
};

/// All three, for a failed assertion.
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

/// A running program with no input and its output captured. It is killed if it outlives this object.
class Process {
 public:
  /// `command` starts with the program, which is looked for on PATH. It runs in `folder`, if one is given.
  explicit Process(std::vector<std::string> command, const Environment& environment = {},
                   const std::filesystem::path& folder = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  void send_signal(int signal) const;
  /// What it has written to standard error so far.
  [[nodiscard]] std::string err() const { return captured_.read("err"); }
  Outcome wait();

 private:
  TempFolder captured_;
  pid_t pid_ = 0;
};

Outcome run_program(std::vector<std::string> command, const Environment& environment = {},
                    const std::filesystem::path& folder = {});

/// Runs acl-tune with these arguments.
Outcome run_tool(std::vector<std::string> arguments, const Environment& environment = {},
                 const std::filesystem::path& folder = {});

}  // namespace acl_tune::test
