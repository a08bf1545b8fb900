#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "runtime/core/operation.hpp"

namespace acl_tune {

const std::vector<OperationPtr>& builtin_operations();

/// Accepts any letter case, and rejects an unknown name with a suggestion, which may be one of `known`.
OperationPtr find_builtin(std::string_view name, std::vector<std::string> known = {});

/// The problem that a complete call poses on this kind of device. Throws Code::unsupported if the device
/// lacks the operator or cannot hold a tensor.
std::unique_ptr<Problem> make_problem(const Operation& operation, const Call& call, const Limits& limits);

/// A plain copy of u8 tensors, run like any operator: the yardstick for the others. Not in the list above.
OperationPtr copy_operation();

}  // namespace acl_tune
