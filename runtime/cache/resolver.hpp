#pragma once

#include <acl_tune/context.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/core/problem.hpp"
#include "runtime/opencl/executable.hpp"

namespace acl_tune {

struct Resolution {
  Selection selection;
  Plan plan;
  cl::Program program;                   ///< Null on the host.
  std::optional<Executable> executable;  ///< Empty on the host.
};

/// Picks choice and binary together, from the caches or else from source. Any thread may use it.
class Resolver {
 public:
  /// `context` and `device` are null for the host. Throws Code::bad_cache if the shipped cache is missing,
  /// forbidden, too new or not a cache. A damaged one is no error: what cannot be read from it is a miss.
  Resolver(cl::Context context, cl::Device device, DeviceInfo info, const Options& options);
  ~Resolver();

  /// Throws Code::cache_miss, with the reasons, if strict mode finds nothing that runs.
  Resolution resolve(const Problem& problem, std::uint64_t workspace_limit);

  /// The description of one of a user's kernels, from the first cache that has it.
  [[nodiscard]] std::optional<std::string> description(std::string_view name);

  [[nodiscard]] std::size_t source_builds() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace acl_tune
