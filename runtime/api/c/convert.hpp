#pragma once

#include <acl_tune/acl_tune.h>
#include <acl_tune/context.hpp>

#include <span>
#include <string_view>

#include "runtime/core/error.hpp"

namespace acl_tune::c {

/// What a C caller's pointer refers to. `name` is the argument or field, for the message if it is null.
template <typename T>
T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr) reject("{}: is null", name);
  return *pointer;
}

template <typename T>
std::span<const T> array(const T* items, std::size_t count, std::string_view name) {
  if (items == nullptr && count > 0) reject("{}: is null, but its count is {}", name, count);
  return {items, count};
}

Tensor from_c(const acl_tune_tensor& tensor);
Parameter from_c(const acl_tune_parameter& parameter);
Call from_c(const acl_tune_call* call);
/// Null gives the defaults.
Options from_c(const acl_tune_options* options);

/// The result points into `tensor`.
acl_tune_tensor to_c(const Tensor& tensor);

}  // namespace acl_tune::c
