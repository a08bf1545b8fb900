#include "runtime/host/pass.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace acl_tune::host {
namespace {

constexpr std::int64_t kPackedElements = 512;
// For shorter rows, a call of the kernel costs more than packing them.
constexpr std::size_t kShortestRow = 32;

}  // namespace

simd::Element element_of(DataType type) {
  const TypeInfo& traits = info(type);
  if (traits.is_float) return traits.bytes == 4 ? simd::Element::f32 : simd::Element::f16;
  if (traits.bytes == 2) return simd::Element::s16;
  return traits.is_signed ? simd::Element::s8 : simd::Element::u8;
}

simd::Quantization quantization_of(const Tensor& tensor) {
  return {tensor.scale.value_or(1), tensor.zero_point};
}

Pass::Pass(simd::Kernel kernel, const simd::Constants& constants, Views views, bool stream)
    : kernel_(kernel), constants_(constants), views_(std::move(views)), stream_(stream) {
  const auto shortest = static_cast<std::int64_t>(std::max(kernel.lanes, kShortestRow));
  for (std::size_t i = 0; i < kOperands; ++i) {
    packed_[i] = views_[i] && !views_[i]->is_dense() && views_[i]->run_length() < shortest;
  }
  if (packed_[kOut] || packed_[kSum]) stream_ = false;
}

void Pass::run(const Buffers& buffers, std::int64_t first, std::int64_t count,
               simd::Coefficients coefficients) const {
  for (const std::int64_t end = first + count; first < end;) {
    const std::int64_t length = span_length(first, end - first);
    run_span(buffers, first, length, coefficients);
    first += length;
    coefficients.phase = (coefficients.phase + static_cast<std::size_t>(length)) % coefficients.period;
  }
}

std::int64_t Pass::span_length(std::int64_t first, std::int64_t count) const {
  for (std::size_t i = 0; i < kOperands; ++i) {
    if (views_[i]) count = std::min(count, packed_[i] ? kPackedElements : views_[i]->run_from(first));
  }
  return count;
}

void Pass::run_span(const Buffers& buffers, std::int64_t first, std::int64_t count,
                    const simd::Coefficients& coefficients) const {
  alignas(simd::kMaxLanes) std::byte packs[kOperands][kPackedElements * sizeof(float)];
  // A span shorter than one step of the kernel is padded to that.
  const bool padded = static_cast<std::size_t>(count) < kernel_.lanes;
  Buffers starts{};
  for (std::size_t i = 0; i < kOperands; ++i) {
    if (views_[i]) starts[i] = padded || packed_[i] ? packs[i] : buffers[i] + views_[i]->byte_offset(first);
  }
  for (const Operand input : {kA, kB}) {
    if (starts[input] != packs[input]) continue;
    if (padded) std::memset(packs[input], 0, simd::kMaxLanes);
    views_[input]->gather(buffers[input], first, count, packs[input]);
  }
  const std::size_t length = std::max(static_cast<std::size_t>(count), kernel_.lanes);
  kernel_.run({starts[kA], starts[kB], starts[kOut], starts[kSum], length, coefficients, stream_},
              constants_);
  for (const Operand output : {kOut, kSum}) {
    if (starts[output] == packs[output])
      views_[output]->scatter(packs[output], first, count, buffers[output]);
  }
}

}  // namespace acl_tune::host
