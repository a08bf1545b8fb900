#include "compiler/process/worker.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <utility>
#include <vector>

#include "runtime/core/error.hpp"
#include "runtime/host/device.hpp"

namespace acl_tune {
namespace {

constexpr std::size_t kMostDefaultJobs = 8;
constexpr double kBuildTimeouts = 6;
constexpr double kVariantsPerBuildTimeout = 4;
constexpr double kStartSeconds = 120;
constexpr int kPollMilliseconds = 20;

bool readable(int socket) {
  pollfd entry{socket, POLLIN, 0};
  return poll(&entry, 1, 0) > 0;
}

/// The end of what a worker printed, which often says why it died.
std::string last_words(const std::filesystem::path& log) {
  constexpr std::streamoff kLength = 600;
  std::ifstream file(log, std::ios::ate);
  file.seekg(std::max<std::streamoff>(file.tellg() - kLength, 0));
  std::string text(std::istreambuf_iterator<char>(file), {});
  text.erase(text.find_last_not_of('\n') + 1);
  return text.empty() ? text : "\n" + text;
}

}  // namespace

WorkerSite::WorkerSite(std::string device_id, WorkerOptions options)
    : device_id_(std::move(device_id)), options_(std::move(options)) {
  if (options_.jobs == 0) {
    options_.jobs =
        std::min(static_cast<std::size_t>(describe_host().limits.compute_units), kMostDefaultJobs);
  }
}

WorkerSite::~WorkerSite() {
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
}

const std::filesystem::path& WorkerSite::folder() {
  if (folder_.empty()) {
    std::error_code error;
    std::string name = std::filesystem::temp_directory_path(error) / "acl-tune-XXXXXX";
    if (error) fail(Code::io, "cannot use the folder that TMPDIR names: {}", error.message());
    if (mkdtemp(name.data()) == nullptr) fail(Code::io, "cannot create {}: {}", name, std::strerror(errno));
    folder_ = std::filesystem::absolute(name);
  }
  return folder_;
}

void Worker::start() {
  std::array<std::string, 4> words = {"acl-tune", "worker", site_.device_id(), site_.folder()};
  const std::array<char*, 5> arguments = {words[0].data(), words[1].data(), words[2].data(), words[3].data()};
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail(Code::io, "cannot connect to a worker: {}", std::strerror(errno));
  }
  log_ = site_.folder() / fmt::format("worker-{}.log", ends[0]);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], kWorkerSocket);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log_.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  // In a group of its own, Ctrl-C passes it by, and killing it takes along a linker that the driver started.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const std::filesystem::path& program = site_.options().program;
  pid_t pid = 0;
  const int error = posix_spawn(&pid, program.c_str(), &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    fail(Code::io, "cannot start {} as a worker: {}", program.string(), std::strerror(error));
  }
  pid_ = pid;
  socket_ = ends[0];
}

void Worker::enter(Stage stage) {
  stage_ = stage;
  stage_began_ = seconds_now();
  limit_ = kForever;
  if (stage == Stage::starting) limit_ = kStartSeconds;
  if (stage == Stage::building) limit_ = build_seconds_;
  if (stage == Stage::launching) limit_ = launch_seconds_;
}

void Worker::send(const Message& request, Stage stage, double launch_seconds, std::size_t variants) {
  site_.options().deadline.throw_if_passed();
  first_stage_ = stage;
  launch_seconds_ = launch_seconds;
  build_seconds_ = kBuildTimeouts * site_.options().timeout *
                   std::max(static_cast<double>(variants) / kVariantsPerBuildTimeout, 1.0);
  enter(running() ? stage : Stage::starting);
  if (!running()) start();
  request.send(socket_);
}

std::optional<Reply> Worker::handle(Message message) {
  const auto answer = message.read<Answer>();
  if (answer == Answer::done) return Reply{Reply::Kind::done, stage_, std::move(message)};
  if (answer == Answer::error) {
    const auto code = message.read<Code>();
    return Reply{Reply::Kind::error, stage_, {}, {code, message.read<std::string>()}};
  }
  enter(answer == Answer::started ? first_stage_ : message.read<Stage>());
  return std::nullopt;
}

Reply Worker::give_up(Reply::Kind kind) {
  const int status = reap();
  const char* activity = stage_ == Stage::building ? "the build" : "the worker";
  const std::string cause = kind == Reply::Kind::timed_out
                                ? fmt::format("did not finish within {:.3g} s", limit_)
                            : WIFSIGNALED(status) ? fmt::format("crashed ({})", strsignal(WTERMSIG(status)))
                                                  : fmt::format("ended with status {}", WEXITSTATUS(status));
  return {kind, stage_, {}, {Code::driver, fmt::format("{} {}{}", activity, cause, last_words(log_))}};
}

std::optional<Reply> Worker::take_reply() {
  std::optional<Reply> reply;
  while (!reply && readable(socket_)) {
    std::optional<Message> message = Message::receive(socket_);
    reply = message ? handle(std::move(*message)) : give_up(Reply::Kind::crashed);
  }
  if (!reply && seconds_now() - stage_began_ > limit_) reply = give_up(Reply::Kind::timed_out);
  if (reply && reply->stage == Stage::starting) {
    fail(Code::driver, "cannot open the device in a worker process: {}", reply->failure.message);
  }
  return reply;
}

void Worker::await_any(std::span<Worker* const> workers) {
  std::vector<pollfd> entries;
  for (const Worker* worker : workers) {
    worker->site_.options().deadline.throw_if_passed();
    entries.push_back({worker->socket_, POLLIN, 0});
  }
  poll(entries.data(), entries.size(), kPollMilliseconds);
}

Reply Worker::await_reply() {
  while (true) {
    await_any(std::array{this});
    if (std::optional<Reply> reply = take_reply()) return std::move(*reply);
  }
}

void Worker::kill() const {
  if (running()) ::kill(-pid_, SIGKILL);
}

int Worker::reap() {
  kill();
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
  close(std::exchange(socket_, -1));
  pid_ = 0;
  return status;
}

void Worker::stop() {
  if (running()) reap();
}

}  // namespace acl_tune
