#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <limits>

namespace acl_tune {

inline constexpr double kForever = std::numeric_limits<double>::infinity();

/// Seconds on a steady clock.
inline double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Thrown out of any wait for a worker once the deadline has passed.
struct Stopped : std::exception {};

/// When to give up: at a time, or as soon as a flag is raised.
struct Deadline {
  double at = kForever;  ///< As seconds_now() counts.
  const std::atomic<bool>* interrupt = nullptr;

  [[nodiscard]] bool interrupted() const { return interrupt != nullptr && *interrupt; }
  [[nodiscard]] double remaining() const { return at - seconds_now(); }
  void throw_if_passed() const {
    if (interrupted() || remaining() <= 0) throw Stopped();
  }
};

}  // namespace acl_tune
