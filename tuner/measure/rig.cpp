#include "tuner/measure/rig.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "compiler/process/deadline.hpp"

namespace acl_tune {
namespace {

constexpr std::size_t kMostSets = 64;
constexpr std::size_t kBytesForSets = 4 << 20;
constexpr double kMostCalls = 20'000;

}  // namespace

Rig::Rig(const OpenDevice& device, const Case& item)
    : Rig(device, item, Scratch(*item.operation, item.call, Fill::timing, 1)) {}

Rig::Rig(const OpenDevice& device, const Case& item, const Scratch& scratch) : device_(device) {
  sets_.emplace_back(device, scratch);
  if (const std::optional<int> repeats = scratch.safe_repeats()) {
    safe_repeats_ = std::max(*repeats, 1);
    keep_originals(item.call.inputs.size());
  }
}

void Rig::keep_originals(std::size_t first_output) {
  const CallMemory first = sets_.front();
  const std::span written = std::span(first.buffer_of_tensor).subspan(first_output);
  std::size_t bytes = 0;
  for (const std::size_t index : std::set(written.begin(), written.end())) {
    originals_.emplace_back(index, Memory(device_, first.buffers[index].size()));
    originals_.back().second.copy_from(first.buffers[index]);
    bytes += first.buffers[index].size();
  }
  while (sets_.size() < kMostSets && (sets_.size() + 1) * bytes <= kBytesForSets) {
    std::vector<Memory> buffers = first.buffers;
    for (const auto& [index, original] : originals_) buffers[index] = Memory(device_, original.size());
    sets_.emplace_back(std::move(buffers), first.buffer_of_tensor);
  }
}

void Rig::restore(std::size_t sets) {
  for (std::size_t i = sets; i-- > 0;) {
    for (const auto& [index, original] : originals_) sets_[i].buffers[index].copy_from(original);
  }
  if (!originals_.empty()) device_.finish();
}

double Rig::time(const Runner& run, std::size_t calls) {
  const std::size_t per_set = safe_repeats_.value_or(calls);
  double seconds = 0;
  while (calls > 0) {
    const std::size_t batch = std::min(calls, per_set * sets_.size());
    restore((batch + per_set - 1) / per_set);
    const double start = seconds_now();
    for (std::size_t call = 0; call < batch; ++call) run(sets_[call / per_set]);
    device_.finish();
    seconds += seconds_now() - start;
    calls -= batch;
  }
  return seconds;
}

std::size_t Rig::settling_calls() const {
  // A processor's last cache does not simply keep the newest lines. On Zen 3, calls on 16 MB went on getting
  // faster, by a factor of two or three, for some fifty calls after the data had been pushed out.
  constexpr std::size_t kCallsToFillCache = 48;
  std::int64_t bytes = 0;
  for (const Memory& buffer : sets_.front().buffers) bytes += static_cast<std::int64_t>(buffer.size());
  const Limits& limits = device_.info.limits;
  const bool may_fit = limits.cache_bytes == 0 || bytes <= 2 * limits.cache_bytes;
  return limits.kind != DeviceKind::gpu && may_fit ? kCallsToFillCache : 1;
}

void Sampler::settle(Rig& rig, double most_seconds) {
  if (most_seconds == 0) return;
  if (call_seconds_ == 0) sample(rig, 0);
  const double calls = std::min(static_cast<double>(rig.settling_calls()), most_seconds / call_seconds_);
  rig.time(run_, static_cast<std::size_t>(calls));
}

void Sampler::run_once(const CallMemory& memory) {
  run_(memory);
  warm_ = true;
}

void Sampler::warm_up(Rig& rig) {
  if (!std::exchange(warm_, true)) rig.time(run_, 1);
}

double Sampler::sample(Rig& rig, double seconds) {
  constexpr double kMicroseconds = 1e6;
  warm_up(rig);
  if (call_seconds_ == 0) {
    call_seconds_ = rig.time(run_, 1);
    if (call_seconds_ >= seconds) return call_seconds_ * kMicroseconds;
  }
  const double calls = std::clamp(std::ceil(seconds / call_seconds_), 1.0, kMostCalls);
  const double per_call = rig.time(run_, static_cast<std::size_t>(calls)) / calls;
  // The shortest so far, so that one disturbed batch does not shorten the next.
  call_seconds_ = std::min(call_seconds_, per_call);
  return per_call * kMicroseconds;
}

}  // namespace acl_tune
