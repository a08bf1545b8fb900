#include "tests/support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

namespace acl_tune::test {
namespace {

std::vector<std::string> environment_with(const Environment& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!changes.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& change : changes) {
    const std::optional<std::string>& value = change.second;
    if (value) entries.push_back(change.first + "=" + *value);
  }
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

int wait_for(pid_t pid) {
  int status = 0;
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR) continue;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "status " << outcome.status << "\nstdout: " << outcome.out << "\nstderr: " << outcome.err;
}

Process::Process(std::vector<std::string> command, const Environment& environment,
                 const std::filesystem::path& folder) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, captured_.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, captured_.write("err", "").c_str(), O_WRONLY, 0);
  if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());

  // A shell starts background jobs with SIGINT ignored, which the child would inherit.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> entries = environment_with(environment);
  const int error = posix_spawnp(&pid_, command.at(0).c_str(), &actions, &attributes,
                                 pointers_to(command).data(), pointers_to(entries).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + command[0]);
}

Process::~Process() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  wait_for(pid_);
}

void Process::send_signal(int signal) const {
  if (pid_ != 0) kill(pid_, signal);
}

Outcome Process::wait() {
  if (pid_ == 0) throw std::logic_error("the process has been waited for already");
  const int status = wait_for(std::exchange(pid_, 0));
  return {status, captured_.read("out"), captured_.read("err")};
}

Outcome run_program(std::vector<std::string> command, const Environment& environment,
                    const std::filesystem::path& folder) {
  return Process(std::move(command), environment, folder).wait();
}

Outcome run_tool(std::vector<std::string> arguments, const Environment& environment,
                 const std::filesystem::path& folder) {
  arguments.insert(arguments.begin(), tool_path());
  return run_program(std::move(arguments), environment, folder);
}

}  // namespace acl_tune::test
