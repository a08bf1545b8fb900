#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/api/footprint.hpp"

namespace acl_tune {

/// Where a buffer lies. Buffers with different roots never overlap.
struct Place {
  const void* root = nullptr;  ///< The OpenCL buffer that holds it; null for the host's address space.
  std::int64_t start = 0;
  std::int64_t size = 0;
};

/// What a complete call asks of its buffers, which are numbered: inputs, outputs, then any workspace.
/// The call must outlive this.
class BufferRules {
 public:
  BufferRules(const Call& call, std::int64_t workspace_bytes);

  /// Rejects a buffer that is too small, or written where another one lies. Allocates only to throw.
  void check(std::span<const Place> places) const;
  /// True for outputs, the inputs that they overwrite, and the workspace.
  [[nodiscard]] bool is_written(std::size_t buffer) const;
  /// Such as "exp: outputs[0]", to start a message.
  [[nodiscard]] std::string label(std::size_t buffer) const;

 private:
  [[nodiscard]] std::string name(std::size_t buffer) const;
  [[nodiscard]] bool is_in_place(std::size_t buffer) const;
  void check_apart(std::span<const Place> places, std::size_t written, std::size_t other) const;

  const Call& call_;
  std::vector<Footprint> footprints_;
};

}  // namespace acl_tune
