#pragma once

#include <acl_tune/call.hpp>
#include <acl_tune/operator.hpp>
#include <acl_tune/scheduler.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string_view>

namespace acl_tune {

struct Options {
  std::filesystem::path cache{};             ///< The shipped cache. It is only ever read.
  std::span<const std::byte> cache_bytes{};  ///< The same from memory, which must outlive the context.
  std::filesystem::path writable_cache{};    ///< Keeps what had to be compiled, for the next start.
  std::uint64_t writable_cache_limit = std::uint64_t{64} << 20;
  bool strict = false;   ///< Never compile: fail with Code::cache_miss instead.
  bool untuned = false;  ///< Ignore winners and use the defaults, to see what tuning gained.
  std::function<void(std::string_view message)> log{};  ///< Receives each miss and fallback.
  Scheduler scheduler{};    ///< Host only. Without parallel_for, the context starts its own threads.
  std::size_t threads = 0;  ///< How many of those; 0 for one on each core.
  /// A workload file to which every configured call is added. If empty, $ACL_TUNE_RECORD names it.
  std::filesystem::path record{};
};

/// One device with its caches and loaded programs. Copies share them; any thread may use it.
class ACL_TUNE_API Context {
 public:
  static constexpr std::uint64_t kNoLimit = std::numeric_limits<std::uint64_t>::max();

  /// Works in the application's own context, which it retains.
  Context(cl_context context, cl_device_id device, const Options& options = {});
  /// The same for the queue's context and device.
  explicit Context(cl_command_queue queue, const Options& options = {});
  /// The SIMD kernels on the calling processor. Needs no OpenCL platform.
  static Context host(const Options& options = {});

  /// Makes one of your own kernels known from its JSON description, ahead of any that a cache holds under
  /// that name. The files that it names are relative to `folder`.
  void add_kernel(std::string_view description, const std::filesystem::path& folder = {}) const;

  /// Checks the call's rules and that this device can hold its tensors. Does no device work.
  [[nodiscard]] Status validate(const Call& call) const;
  /// Finds the best choice whose binary is at hand and whose workspace fits the limit.
  [[nodiscard]] Operator configure(const Call& call, std::uint64_t workspace_limit = kNoLimit) const;

  /// How many programs this context has compiled from source.
  [[nodiscard]] std::size_t source_builds() const;
  /// Brings the recording, if there is one, up to date. That also happens by itself at the end.
  void save_recording() const;

 private:
  struct State;
  explicit Context(std::shared_ptr<State> state);
  std::shared_ptr<State> state_;
};

}  // namespace acl_tune
