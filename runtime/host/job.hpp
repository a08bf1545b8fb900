#pragma once

#include <acl_tune/scheduler.hpp>

#include <cstdint>
#include <optional>
#include <span>

#include "runtime/host/coefficients.hpp"
#include "runtime/host/pass.hpp"

namespace acl_tune::host {

/// A host choice as numbers.
struct Tuning {
  simd::Target target = simd::Target::plain;
  int unroll = 1;
  std::int64_t threads = 1;
  std::int64_t block = 0;  ///< The elements that a thread claims at a time; 0 gives each an equal share.
  bool stream = false;
};

/// Whether the vector kernels are accurate for this complete call. Only extreme scales make them not so.
bool suits_vectors(const Call& call);

/// One complete call with one tuning, ready to run as a HostTask. Running neither allocates nor changes it.
class Job {
 public:
  Job(const Call& call, const Tuning& tuning);

  [[nodiscard]] std::int64_t workspace_bytes() const;
  void operator()(std::span<void* const> tensors, void* workspace, const Scheduler& scheduler) const;

 private:
  struct Run;
  void work(Run& run, std::size_t thread) const;

  Tuning tuning_;
  Pass pass_;
  std::optional<CoefficientLayout> coefficients_;
  std::int64_t elements_;
  bool uses_workspace_ = false;
};

}  // namespace acl_tune::host
