#include "compiler/process/serve.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <thread>

#include "compiler/vendors/nvidia.hpp"
#include "compiler/vendors/pocl.hpp"
#include "runtime/core/error.hpp"

namespace acl_tune {
namespace {

bool started_by_tool() {
  int domain = 0;
  socklen_t size = sizeof domain;
  return getsockopt(kWorkerSocket, SOL_SOCKET, SO_DOMAIN, &domain, &size) == 0 && domain == AF_UNIX &&
         getpgrp() == getpid();
}

/// The tool kills a worker before it hangs up, so a hang-up means that the tool has died.
[[noreturn]] void end_with_tool(const std::filesystem::path& folder) {
  constexpr int kAttempts = 5;  // The driver may still be writing there.
  pollfd connection{kWorkerSocket, POLLRDHUP, 0};
  while (poll(&connection, 1, -1) <= 0) continue;
  std::error_code ignored;
  for (int i = 0; i < kAttempts; ++i) std::filesystem::remove_all(folder, ignored);
  kill(0, SIGKILL);
  _exit(1);
}

void prepare_process(const std::filesystem::path& folder) {
  fcntl(kWorkerSocket, F_SETFD, FD_CLOEXEC);
  prctl(PR_SET_NAME, "acl-tune");
  const rlimit no_core_dumps{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  pocl::keep_cache_in(folder / "pocl");
  pocl::leave_threads_unpinned();
  nvidia::keep_cache_in(folder / "nvidia");
  std::thread(end_with_tool, folder).detach();
}

}  // namespace

void announce(Stage stage) { Message::of(Answer::stage, stage).send(kWorkerSocket); }

void serve_requests(const std::string& device_id, const std::filesystem::path& folder,
                    const std::function<RequestHandler(const OpenDevice&)>& make_handler) {
  if (!started_by_tool() || !folder.filename().string().starts_with("acl-tune-")) {
    reject("workers are started by acl-tune itself");
  }
  prepare_process(folder);
  std::optional<OpenDevice> device;
  RequestHandler handler;
  // The device is opened after reading the first request, so that the tool need not wait to send it.
  while (std::optional<Message> request = Message::receive(kWorkerSocket)) {
    Message reply = Message::of(Answer::done);
    const Status status = to_status([&] {
      if (!handler) {
        handler = make_handler(device.emplace(choose_device(device_id)));
        Message::of(Answer::started).send(kWorkerSocket);
      }
      reply.append(handler(*request));
    });
    if (!status.ok()) reply = Message::of(Answer::error, status.code, status.message);
    reply.send(kWorkerSocket);
  }
  end_with_tool(folder);
}

}  // namespace acl_tune
