#pragma once

#include <memory>

#include "runtime/operators/activation.hpp"
#include "runtime/planning/elementwise.hpp"
#include "runtime/planning/view.hpp"

namespace acl_tune {

/// A float kernel that ends in kernels/cl/activation.h. Calls that only clamp get the leaner variants.
inline ElementwiseKernel activated_kernel(const Call& call, std::shared_ptr<const Family> family,
                                          Argument parameters) {
  Settings options{{"ACTIVATION", "GENERAL"}};
  options.set("TYPE", kernel::storage_name(call.inputs[0].dtype));
  ElementwiseKernel result{std::move(family),
                           elementwise_form(call, std::move(options), std::move(parameters))};
  if (clamp_bounds(activation_of(call))) {
    result.generic_form = result.form;
    result.form.options.set("ACTIVATION", "CLAMP");
  } else {
    result.pattern = "activated " + activation_of(call).function;
  }
  return result;
}

}  // namespace acl_tune
