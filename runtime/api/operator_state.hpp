#pragma once

#include <acl_tune/operator.hpp>

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/api/buffer_rules.hpp"
#include "runtime/api/device_workspace.hpp"
#include "runtime/cache/resolver.hpp"
#include "runtime/core/operation.hpp"

namespace acl_tune {

/// Where operators run: an OpenCL device, or else the host's threads.
struct Target {
  cl::Context context;
  cl::Device device;
  Scheduler scheduler;

  [[nodiscard]] bool is_host() const { return context() == nullptr; }
};

/// What configure decided, which an operator shares with its clones.
struct Configuration {
  std::shared_ptr<const Target> target;
  Call call;
  Selection selection;
  Plan plan;
  cl::Program program;
  std::shared_ptr<std::atomic<std::uint64_t>> runs;  ///< Null unless the call is being recorded.
  OperationPtr operation;
};

struct Operator::State {
  /// Makes its own kernels unless `kernels` has them. All that run needs is allocated here.
  explicit State(std::shared_ptr<const Configuration> shared, std::optional<Executable> kernels = {});

  std::shared_ptr<const Configuration> configuration;
  BufferRules rules;
  std::vector<Place> places;  ///< Of the tensors and the caller's workspace.

  std::optional<Executable> executable;
  std::vector<cl_mem> buffers;
  std::optional<DeviceWorkspace> device_workspace;

  std::vector<void*> addresses;
  std::unique_ptr<std::byte[]> host_workspace;
};

}  // namespace acl_tune
