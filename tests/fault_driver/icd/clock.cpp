// Scripted time, and the steady clock that shows it when this library is preloaded.

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <random>
#include <thread>
#include <utility>

#include "tests/fault_driver/icd/driver.hpp"

namespace acl_tune::fault {
namespace {

constexpr cl_ulong kSecond = 1'000'000'000;

/// Nanoseconds. Each thread has its own, so the real driver's threads see only the real clock.
struct Timeline {
  cl_ulong busy_until = 0;  ///< On the real clock.
  cl_ulong total = 0;       ///< Scripted so far.
  cl_ulong enqueued = 0;    ///< Scripted, and not yet waited for.
  cl_ulong finished = 0;    ///< Scripted and waited for since the last reading.
  cl_ulong last_reading = 0;
  cl_ulong waits = 0;
};
thread_local Timeline timeline;

cl_ulong real_time() {
  timespec now{};
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
  return static_cast<cl_ulong>(now.tv_sec) * kSecond + static_cast<cl_ulong>(now.tv_nsec);
}

/// After scripted launches, the last reading plus their time. Otherwise the real time, which is never
/// earlier, so that the clock neither runs backwards nor strays from that of other processes.
cl_ulong read_clock() {
  const cl_ulong scripted = std::exchange(timeline.finished, 0);
  const bool follows_launches = scripted > 0 && timeline.last_reading > 0;
  return timeline.last_reading = follows_launches ? timeline.last_reading + scripted : real_time();
}

}  // namespace

std::optional<cl_ulong> scripted_duration() {
  if (!word("time")) return std::nullopt;
  std::mt19937_64 random(timeline.waits + (static_cast<cl_ulong>(number("seed", 0)) << 32));
  const double noise = std::max(0.1, 1 + number("noise", 0) * std::normal_distribution()(random));
  const double progress = std::min(1.0, static_cast<double>(timeline.total) / kSecond / number("over", 1));
  return static_cast<cl_ulong>(1e3 * number("time", 0) * number("factor", 1) * noise *
                               (1 + number("drift", 0) * progress));
}

cl_ulong schedule(cl_ulong duration) {
  const cl_ulong start = timeline.enqueued > 0 ? timeline.busy_until : real_time();
  timeline.busy_until = start + duration;
  timeline.enqueued += duration;
  timeline.total += duration;
  return start;
}

void wait_for_scripted_time() {
  if (timeline.enqueued == 0) return;
  const cl_ulong now = real_time();
  if (timeline.busy_until > now)
    std::this_thread::sleep_for(std::chrono::nanoseconds(timeline.busy_until - now));
  timeline.finished += std::exchange(timeline.enqueued, 0);
  ++timeline.waits;
}

extern "C" [[gnu::visibility("default")]] int clock_gettime(clockid_t clock, timespec* time) noexcept {
  if (clock != CLOCK_MONOTONIC || current_effects)
    return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  const cl_ulong now = read_clock();
  *time = {static_cast<time_t>(now / kSecond), static_cast<long>(now % kSecond)};
  return 0;
}

}  // namespace acl_tune::fault
