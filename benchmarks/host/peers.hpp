#pragma once

#include <pthreadpool.h>

#include <acl_tune/call.hpp>

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace acl_tune::benchmark {

/// A complete, dense call that is not in place, with its memory.
struct Work {
  Call call;
  std::vector<std::span<const std::byte>> inputs;
  std::vector<std::span<std::byte>> outputs;

  [[nodiscard]] std::vector<double> real_input(std::size_t index) const;
};

using Runner = std::function<void()>;

/// Each runs add_mul_add, prepares all that it can beforehand, and throws if the library lacks the type.
Runner xnnpack_runner(const Work& work, pthreadpool_t pool);
Runner onednn_runner(const Work& work);

}  // namespace acl_tune::benchmark
