#pragma once

#include <string>

#include "runtime/core/operation.hpp"

namespace acl_tune {

// Each is defined in a file of its own and listed in catalog.cpp.
OperationPtr instance_norm_operation();
OperationPtr mean_variance_operation();
OperationPtr mean_stddev_norm_operation();
OperationPtr unary_operation(std::string function);
OperationPtr mul_operation();
OperationPtr complex_mul_operation();
OperationPtr add_mul_add_operation();
OperationPtr dequantize_operation();

}  // namespace acl_tune
