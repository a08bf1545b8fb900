#pragma once

#include <cstddef>
#include <functional>

namespace acl_tune {

/// The threads on which host operators run.
struct Scheduler {
  using Task = void (*)(void* argument, std::size_t index);

  std::size_t threads = 1;
  /// Calls task(argument, i) once for each i below count, on any threads, and returns when all are done.
  std::function<void(Task task, void* argument, std::size_t count)> parallel_for{};
};

}  // namespace acl_tune
