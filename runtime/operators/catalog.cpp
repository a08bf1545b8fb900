#include "runtime/operators/catalog.hpp"

#include "runtime/core/error.hpp"
#include "runtime/core/text.hpp"
#include "runtime/host/problem.hpp"
#include "runtime/operators/list.hpp"

namespace acl_tune {
namespace {

void check_fits(const std::vector<Tensor>& tensors, std::string_view role, const Limits& limits) {
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const std::uint64_t bytes = buffer_bytes(tensors[i]);
    if (bytes > static_cast<std::uint64_t>(limits.max_allocation)) {
      fail(Code::unsupported,
           "{}[{}]: is too large for the device: it needs {} bytes, and a buffer holds at most {}", role, i,
           bytes, limits.max_allocation);
    }
  }
}

}  // namespace

const std::vector<OperationPtr>& builtin_operations() {
  static const std::vector<OperationPtr> operations = {
      instance_norm_operation(), mean_variance_operation(), mean_stddev_norm_operation(),
      unary_operation("rsqrt"),  unary_operation("exp"),    unary_operation("neg"),
      unary_operation("sin"),    unary_operation("abs"),    unary_operation("log"),
      unary_operation("round"),  mul_operation(),           complex_mul_operation(),
      add_mul_add_operation(),   dequantize_operation()};
  return operations;
}

OperationPtr find_builtin(std::string_view name, std::vector<std::string> known) {
  const std::string wanted = lower_case(name);
  for (const OperationPtr& operation : builtin_operations()) {
    if (operation->name() == wanted) return operation;
  }
  for (const OperationPtr& operation : builtin_operations()) known.push_back(operation->name());
  reject("op: unknown operator '{}'; {}", name, suggest(name, known));
}

OperationPtr copy_operation() { return unary_operation("copy"); }

std::unique_ptr<Problem> make_problem(const Operation& operation, const Call& call, const Limits& limits) {
  check_fits(call.inputs, "inputs", limits);
  check_fits(call.outputs, "outputs", limits);
  return limits.kind == DeviceKind::host ? host_problem(call) : operation.opencl_problem(call);
}

Status validate(const Call& call) {
  return to_status([&] { static_cast<void>(find_builtin(call.op)->complete(call)); });
}

}  // namespace acl_tune
