// The element-wise part of a transformer layer: normalise each token, gate it, add the residual and rescale.
// Built with a cache, it runs from that in strict mode and compiles nothing.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#include <CL/opencl.hpp>
#include <acl_tune/acl_tune.hpp>

#include <cmath>
#include <iostream>
#include <vector>

#ifdef HAS_EMBEDDED_CACHE
#include "embedded_cache.h"
#endif

namespace {

constexpr int kTokens = 197;
constexpr int kChannels = 768;
constexpr int kFrames = 10;

acl_tune::Options options() {
#ifdef HAS_EMBEDDED_CACHE
  return {.cache_bytes = embedded_cache(), .strict = true};
#else
  return {};
#endif
}

// The device that acl-tune tunes by default: the first GPU, else the first of any kind.
cl::Context open_device() {
  try {
    return {CL_DEVICE_TYPE_GPU};
  } catch (const cl::Error&) {
    return {CL_DEVICE_TYPE_ALL};
  }
}

// Values that alternate between `even` and `odd`.
cl::Buffer upload(const cl::Context& opencl, std::size_t count, float even, float odd) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = i % 2 == 0 ? even : odd;
  return {opencl, CL_MEM_COPY_HOST_PTR, count * sizeof(float), values.data()};
}

void describe(const acl_tune::Operator& op) {
  const acl_tune::Selection& selection = op.selection();
  std::cout << op.call().op << (selection.match == acl_tune::Match::exact ? ": tuned, " : ": not tuned, ")
            << selection.choice << '\n';
}

bool run_block() {
  const cl::Context opencl = open_device();
  const cl::CommandQueue queue(opencl);
  const cl::Buffer x = upload(opencl, kTokens * kChannels, 5, 3);
  const cl::Buffer gate = upload(opencl, kTokens * kChannels, 2, 2);
  const cl::Buffer gain = upload(opencl, kChannels, 0.5F, 0.5F);
  const cl::Buffer bias = upload(opencl, kChannels, 1, 1);
  const cl::Buffer y(opencl, CL_MEM_READ_WRITE, sizeof(float) * kTokens * kChannels);

  const acl_tune::Context context(queue(), options());
  const acl_tune::Tensor tokens{{kTokens, kChannels}, acl_tune::DataType::f32};
  const acl_tune::Tensor channels{{kChannels}, acl_tune::DataType::f32};
  auto norm =
      context.configure({.op = "mean_stddev_norm", .inputs = {tokens}, .parameters = {{"epsilon", 1e-6}}});
  auto gated = context.configure({.op = "mul",
                                  .inputs = {tokens, tokens},
                                  .parameters = {{"activation", acl_tune::Activation{"relu"}}},
                                  .in_place = true});
  auto residual = context.configure(
      {.op = "add_mul_add", .inputs = {tokens, tokens, channels, channels}, .in_place = true});

  for (int frame = 0; frame < kFrames; ++frame) {
    norm.run(queue(), {x()}, {y()});
    gated.run(queue(), {y(), gate()}, {y()});
    residual.run(queue(), {y(), x(), gain(), bias()}, {y()});
  }

  float result[2];
  queue.enqueueReadBuffer(y, CL_TRUE, 0, sizeof result, result);
  for (const auto* op : {&norm, &gated, &residual}) describe(*op);
  std::cout << "programs compiled: " << context.source_builds() << '\n';
  std::cout << "result: " << result[0] << ' ' << result[1] << '\n';
  // 5 and 3 normalise to 1 and -1, are gated to 2 and 0, and end as 7 * 0.5 + 1 and 3 * 0.5 + 1.
  return std::abs(result[0] - 4.5F) < 1e-4F && std::abs(result[1] - 2.5F) < 1e-4F;
}

}  // namespace

int main() {
  try {
    return run_block() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
