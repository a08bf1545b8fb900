#pragma once

#include <cstddef>

#include "runtime/opencl/api.hpp"

namespace acl_tune {

/// One property of an application's handle. Unlike the C++ bindings, this neither retains nor allocates.
template <typename T, typename Handle>
T query(cl_int (*get)(Handle, cl_uint, std::size_t, void*, std::size_t*), Handle handle, cl_uint name) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some values are handles.
  check(get(handle, name, sizeof(T), &value, nullptr), "asking about a buffer, queue or event");
  return value;
}

}  // namespace acl_tune
