#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/core/problem.hpp"
#include "runtime/core/tensor.hpp"

namespace acl_tune {

/// Raise it when the meaning of an element-wise choice changes.
inline constexpr int kElementwiseLaunchRule = 1;

/// A tensor of kernels/cl/elementwise.h.
struct Operand {
  Argument buffer;
  Tensor view;
  bool present = true;
};

/// One way to compute an element-wise call.
struct ElementwiseForm {
  Settings options;
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  Argument parameters;
  Plan preparation;  ///< Launches that come first, with the workspace and constants that they need.
};

/// The call's own tensors as operands, and nothing to prepare.
ElementwiseForm elementwise_form(const Call& call, Settings options, Argument parameters);

struct ElementwiseKernel {
  std::shared_ptr<const Family> family;
  ElementwiseForm form;
  /// What serves every call of the signature, if `form` is specialised for this call's parameters.
  std::optional<ElementwiseForm> generic_form;
  std::string pattern;  ///< Words for those parameters that affect speed.
  bool has_dense_variants = true;
  bool lanes_are_pairs = false;  ///< The last dimension, of 2, must not be split between vectors.
};

std::unique_ptr<Problem> elementwise_problem(const Call& call, ElementwiseKernel kernel);

}  // namespace acl_tune
