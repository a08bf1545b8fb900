// XNNPACK has no fused form, so this is its add, multiply, add and clamp. All but the first work in place on
// the output, which touches the least memory.

#include <xnnpack.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "benchmarks/host/peers.hpp"
#include "runtime/core/error.hpp"
#include "runtime/core/tensor.hpp"
#include "runtime/operators/activation.hpp"

namespace acl_tune::benchmark {
namespace {

void check(xnn_status status) {
  if (status != xnn_status_success)
    fail(Code::unsupported, "XNNPACK returned status {}", static_cast<int>(status));
}

xnn_datatype type_of(DataType type) {
  if (info(type).is_float) return type == DataType::f32 ? xnn_datatype_fp32 : xnn_datatype_fp16;
  return info(type).is_signed ? xnn_datatype_qint8 : xnn_datatype_quint8;
}

struct Value {
  const void* data;
  xnn_quantization_params quantization;
};

xnn_quantization_params quantization_of(const Tensor& tensor) {
  return {tensor.zero_point, tensor.scale.value_or(1)};
}

/// For the results between the operators, which have to be 8-bit too: just wide enough for this data.
xnn_quantization_params covering(const Work& work, bool multiplied) {
  const DataType type = work.call.inputs[0].dtype;
  if (info(type).is_float) return {0, 1};
  const std::vector<double> a = work.real_input(0);
  const std::vector<double> b = work.real_input(1);
  const std::vector<double> mul = multiplied ? work.real_input(2) : std::vector{1.0};
  double low = 0;
  double high = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double value = (a[i] + b[i]) * mul[i % mul.size()];
    low = std::min(low, value);
    high = std::max(high, value);
  }
  const double scale = (high - low) / 255;
  return {static_cast<std::int32_t>(lowest(type) - std::lround(low / scale)), static_cast<float>(scale)};
}

class Chain {
 public:
  Chain(const Call& call, pthreadpool_t pool) : type_(type_of(call.inputs[0].dtype)), pool_(pool) {
    shape_[1] = static_cast<std::size_t>(call.inputs[0].shape.back());
    shape_[0] = static_cast<std::size_t>(element_count(call.inputs[0].shape)) / shape_[1];
  }

  /// `rank` is that of the second operand: 1 for coefficients.
  Value binary(xnn_binary_operator kind, Value a, Value b, std::size_t rank, void* out,
               xnn_quantization_params quantization) {
    xnn_operator_t op = nullptr;
    check(xnn_create_binary_elementwise_nd(kind, type_, &a.quantization, &b.quantization, &quantization, 0,
                                           &op));
    operators_.emplace_back(op, xnn_delete_operator);
    check(xnn_reshape_binary_elementwise_nd(op, 2, shape_, rank, shape_ + 2 - rank, pool_));
    check(xnn_setup_binary_elementwise_nd(op, a.data, b.data, out));
    return {out, quantization};
  }

  void clamp(Bounds bounds, void* data, xnn_quantization_params quantization) {
    xnn_unary_params parameters{};
    parameters.clamp = {bounds.lower, bounds.upper};
    xnn_operator_t op = nullptr;
    check(xnn_create_unary_elementwise_nc(xnn_unary_clamp, type_, type_, &parameters, &quantization,
                                          &quantization, 0, &op));
    operators_.emplace_back(op, xnn_delete_operator);
    check(xnn_reshape_unary_elementwise_nc(op, shape_[0], shape_[1], shape_[1], shape_[1], pool_));
    check(xnn_setup_unary_elementwise_nc(op, data, data));
  }

  void operator()() const {
    for (const auto& op : operators_) check(xnn_run_operator(op.get(), pool_));
  }

 private:
  xnn_datatype type_;
  pthreadpool_t pool_;
  std::size_t shape_[2] = {};
  std::vector<std::shared_ptr<xnn_operator>> operators_;
};

}  // namespace

Runner xnnpack_runner(const Work& work, pthreadpool_t pool) {
  check(xnn_initialize(nullptr));
  const Call& call = work.call;
  const auto input = [&](std::size_t i) {
    return Value{work.inputs[i].data(), quantization_of(call.inputs[i])};
  };
  void* out = work.outputs[0].data();
  Chain chain(call, pool);
  const Value sum =
      chain.binary(xnn_binary_add, input(0), input(1), 2, work.outputs.back().data(),
                   call.outputs.size() > 1 ? quantization_of(call.outputs[1]) : covering(work, false));
  const Value product = chain.binary(xnn_binary_multiply, sum, input(2), 1, out, covering(work, true));
  const Value result =
      chain.binary(xnn_binary_add, product, input(3), 1, out, quantization_of(call.outputs[0]));
  const Bounds bounds = clamp_bounds(activation_of(call)).value();
  if (std::isfinite(bounds.lower) || std::isfinite(bounds.upper))
    chain.clamp(bounds, out, result.quantization);
  return chain;
}

}  // namespace acl_tune::benchmark
