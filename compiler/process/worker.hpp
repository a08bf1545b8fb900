#pragma once

#include <acl_tune/status.hpp>

#include <sys/types.h>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "compiler/process/deadline.hpp"
#include "compiler/process/message.hpp"
#include "compiler/process/protocol.hpp"

namespace acl_tune {

struct WorkerOptions {
  std::filesystem::path program = "/proc/self/exe";  ///< Its `worker` command must call serve_requests().
  std::size_t jobs = 0;                              ///< Builders at once; 0 for one a core, up to 8.
  double timeout = 20;                               ///< Seconds for a launch. A build gets six times that.
  Deadline deadline;
};

/// What a set of workers share: the device, and a private folder for the driver's own cache, which starts
/// empty and is removed afterwards.
class WorkerSite {
 public:
  WorkerSite(std::string device_id, WorkerOptions options);
  WorkerSite(const WorkerSite&) = delete;
  WorkerSite& operator=(const WorkerSite&) = delete;
  ~WorkerSite();

  [[nodiscard]] const std::string& device_id() const { return device_id_; }
  [[nodiscard]] const WorkerOptions& options() const { return options_; }
  void set_deadline(double at) { options_.deadline.at = at; }
  /// Made at the first call, so that a worker is there to remove it if the tool is killed.
  const std::filesystem::path& folder();

 private:
  std::string device_id_;
  WorkerOptions options_;
  std::filesystem::path folder_;
};

struct Reply {
  enum class Kind { done, error, crashed, timed_out };

  Kind kind = Kind::done;
  Stage stage = Stage::starting;  ///< How far the worker got.
  Message body;
  Status failure;
};

/// A process that serves one request at a time. It starts when needed, and again after it was stopped, has
/// crashed or was killed for taking too long.
class Worker {
 public:
  explicit Worker(WorkerSite& site) : site_(site) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  /// The request begins in `stage`. Each of its launches gets `launch_seconds`, and building gets more time
  /// for more `variants`.
  void send(const Message& request, Stage stage, double launch_seconds, std::size_t variants = 1);
  /// Never waits. Throws Code::driver if the worker could not even open the device.
  std::optional<Reply> take_reply();
  /// Waits a short while for any of the workers to have news. Throws Stopped after the deadline.
  static void await_any(std::span<Worker* const> workers);
  Reply await_reply();

  [[nodiscard]] bool running() const { return pid_ != 0; }
  /// Lets several workers end at the same time; stop() then waits.
  void kill() const;
  void stop();

 private:
  void start();
  void enter(Stage stage);
  std::optional<Reply> handle(Message message);
  Reply give_up(Reply::Kind kind);
  int reap();

  WorkerSite& site_;
  pid_t pid_ = 0;
  int socket_ = -1;
  std::filesystem::path log_;
  Stage first_stage_ = Stage::starting;
  Stage stage_ = Stage::starting;
  double launch_seconds_ = 0;
  double build_seconds_ = 0;
  double limit_ = 0;
  double stage_began_ = 0;
};

}  // namespace acl_tune
