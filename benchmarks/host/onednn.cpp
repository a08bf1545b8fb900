// One binary addition with the rest fused in as post-operations, and another for the sum if that is wanted.
// The coefficients are turned into F32 ahead of the runs, with the zero points folded into them.

#include <oneapi/dnnl/dnnl.hpp>

#include <algorithm>
#include <limits>

#include "benchmarks/host/peers.hpp"
#include "runtime/core/error.hpp"
#include "runtime/core/tensor.hpp"
#include "runtime/operators/activation.hpp"

namespace acl_tune::benchmark {
namespace {

using dnnl::algorithm;
using dnnl::memory;
using Arguments = std::unordered_map<int, memory>;

memory::data_type type_of(DataType type) {
  if (info(type).is_float) return type == DataType::f32 ? memory::data_type::f32 : memory::data_type::f16;
  return info(type).is_signed ? memory::data_type::s8 : memory::data_type::u8;
}

class Additions {
 public:
  explicit Additions(const Work& work) : work_(work), channels_(work.call.inputs[0].shape.back()) {
    const Call& call = work.call;
    const double offset = -double{scale(call.inputs[0])} * call.inputs[0].zero_point -
                          double{scale(call.inputs[1])} * call.inputs[1].zero_point;
    add_result(offset);
    if (call.outputs.size() == 1) return;
    dnnl::post_ops post;
    const Tensor& sum = call.outputs[1];
    if (sum.scale) {
      post.append_eltwise(algorithm::eltwise_linear, 1 / scale(sum),
                          static_cast<float>(offset / scale(sum) + sum.zero_point));
    }
    add(1, post, {});
  }

  void operator()() {
    for (const auto& [primitive, arguments] : steps_) primitive.execute(stream_, arguments);
    stream_.wait();
  }

 private:
  static float scale(const Tensor& tensor) { return tensor.scale.value_or(1); }

  [[nodiscard]] memory floats(const std::vector<float>& values, const memory::dims& shape) const {
    const auto format = shape.size() == 1 ? memory::format_tag::a : memory::format_tag::ab;
    memory result({shape, memory::data_type::f32, format}, engine_);
    std::ranges::copy(values, static_cast<float*>(result.get_data_handle()));
    return result;
  }

  [[nodiscard]] memory wrap(const std::byte* data) const {
    const Tensor& like = work_.call.inputs[0];
    return {{{element_count(like.shape) / channels_, channels_}, type_of(like.dtype), memory::format_tag::ab},
            engine_,
            const_cast<std::byte*>(data)};
  }

  void add_result(double offset) {
    const Tensor& out = work_.call.outputs[0];
    const auto stored = [&](double value) { return static_cast<float>(value / scale(out) + out.zero_point); };
    const std::vector<double> real_adds = work_.real_input(3);
    std::vector<float> muls;
    std::vector<float> adds;
    for (const double mul : work_.real_input(2)) {
      adds.push_back(stored(offset * mul + real_adds[muls.size()]));
      muls.push_back(static_cast<float>(mul / scale(out)));
    }
    const memory coefficients[] = {floats(muls, {1, channels_}), floats(adds, {1, channels_})};
    const Bounds bounds = clamp_bounds(activation_of(work_.call)).value();
    constexpr float kLargest = std::numeric_limits<float>::max();
    dnnl::post_ops post;
    post.append_binary(algorithm::binary_mul, coefficients[0].get_desc());
    post.append_binary(algorithm::binary_add, coefficients[1].get_desc());
    post.append_eltwise(algorithm::eltwise_clip, std::max(stored(bounds.lower), -kLargest),
                        std::min(stored(bounds.upper), kLargest));
    add(0, post,
        {{DNNL_ARG_ATTR_MULTIPLE_POST_OP(0) | DNNL_ARG_SRC_1, coefficients[0]},
         {DNNL_ARG_ATTR_MULTIPLE_POST_OP(1) | DNNL_ARG_SRC_1, coefficients[1]}});
  }

  void add(std::size_t output, const dnnl::post_ops& post, Arguments arguments) {
    dnnl::primitive_attr attributes;
    attributes.set_post_ops(post);
    for (const std::size_t i : {0U, 1U}) {
      const int source = i == 0 ? DNNL_ARG_SRC_0 : DNNL_ARG_SRC_1;
      arguments[source] = wrap(work_.inputs[i].data());
      if (!work_.call.inputs[i].scale) continue;
      attributes.set_scales_mask(source, 0);
      arguments[DNNL_ARG_ATTR_SCALES | source] = floats({scale(work_.call.inputs[i])}, {1});
    }
    const memory::desc all = (arguments[DNNL_ARG_DST] = wrap(work_.outputs[output].data())).get_desc();
    const dnnl::binary::primitive_desc addition(engine_, algorithm::binary_add, all, all, all, attributes);
    if (std::string_view(addition.impl_info_str()).starts_with("ref")) {
      fail(Code::unsupported, "oneDNN has only its reference loop for this");
    }
    steps_.emplace_back(dnnl::binary(addition), std::move(arguments));
  }

  Work work_;
  std::int64_t channels_;
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream_{engine_};
  std::vector<std::pair<dnnl::binary, Arguments>> steps_;
};

}  // namespace

Runner onednn_runner(const Work& work) { return Additions(work); }

}  // namespace acl_tune::benchmark
