#include "runtime/host/coefficients.hpp"

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>

namespace acl_tune::host {
namespace {

constexpr std::int64_t kVectorFloats = simd::kMaxLanes / sizeof(float);
constexpr auto kMaxPeriod = static_cast<std::int64_t>(CoefficientLayout::kMaxPeriod);

/// Whole rows, and also whole vectors if the tensor is large enough to repay a longer table.
std::size_t choose_period(std::int64_t channels, std::int64_t elements) {
  constexpr std::int64_t kReuse = 16;
  if (channels > kMaxPeriod) return kMaxPeriod;
  const std::int64_t aligned = std::lcm(channels, kVectorFloats);
  const bool aligns = aligned <= std::min(kMaxPeriod, elements / kReuse);
  return static_cast<std::size_t>(round_up(simd::kMaxStep, aligns ? aligned : channels));
}

void repeat(float* values, std::size_t filled, std::size_t wanted) {
  for (; filled < wanted; filled *= 2)
    std::copy_n(values, std::min(filled, wanted - filled), values + filled);
}

}  // namespace

CoefficientReader::CoefficientReader(const Tensor& tensor, simd::Target target)
    : view_(tensor), stride_bytes_(tensor.strides[0] * view_.element_bytes()), scales_(tensor.scales) {
  if (tensor.dtype == DataType::f32) return;
  const Tensor floats{.shape = tensor.shape, .dtype = DataType::f32, .strides = {1}};
  dequantize_.emplace(simd::find_kernel(target, simd::Function::dequantize, element_of(tensor.dtype)),
                      simd::Constants{.a = quantization_of(tensor)}, Views{view_, std::nullopt, View(floats)},
                      /*stream=*/false);
}

void CoefficientReader::read(std::byte* buffer, std::int64_t first, std::int64_t count, float* result) const {
  auto* bytes = reinterpret_cast<std::byte*>(result);
  if (!dequantize_) return view_.gather(buffer, first, count, bytes);
  dequantize_->run({buffer + first * stride_bytes_, nullptr, bytes}, 0, count, {});
  if (!scales_.empty())
    std::transform(result, result + count, scales_.begin() + first, result, std::multiplies());
}

CoefficientLayout::CoefficientLayout(const Call& call, simd::Target target, const Pass& pass)
    : readers_{CoefficientReader(call.inputs[2], target), CoefficientReader(call.inputs[3], target)},
      fold_(pass.kernel().fold),
      constants_(pass.constants()),
      channels_(static_cast<std::size_t>(call.inputs[2].shape[0])),
      period_(choose_period(call.inputs[2].shape[0], element_count(call.inputs[0].shape))),
      pitch_((period_ + kSlack) / kVectorFloats * kVectorFloats) {}

CoefficientTable::CoefficientTable(const CoefficientLayout& layout, std::array<std::byte*, 2> buffers,
                                   void* memory, std::size_t skew)
    : layout_(layout), buffers_(buffers) {
  std::size_t space = layout.table_bytes();
  arrays_[0] = static_cast<float*>(std::align(simd::kMaxLanes, 1, memory, space)) + skew % kVectorFloats;
  arrays_[1] = arrays_[0] + layout.pitch_;
  if (layout.channels_ > layout.period_) return;
  load(0, layout.channels_);
  for (float* values : arrays_) repeat(values, layout.channels_, layout.period_ + simd::kMaxStep);
}

CoefficientTable::Cover CoefficientTable::cover(std::int64_t first, std::int64_t count) {
  const std::size_t period = layout_.period_;
  const auto index = static_cast<std::size_t>(first);
  if (layout_.channels_ <= period) return {{arrays_[0], arrays_[1], index % period, period}, count};
  const std::size_t channel = index % layout_.channels_;
  const std::size_t window = std::min({static_cast<std::size_t>(count), layout_.channels_ - channel, period});
  load(channel, window);
  return {{arrays_[0], arrays_[1], 0, period}, static_cast<std::int64_t>(window)};
}

void CoefficientTable::load(std::size_t first, std::size_t count) {
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    layout_.readers_[i].read(buffers_[i], static_cast<std::int64_t>(first), static_cast<std::int64_t>(count),
                             arrays_[i]);
    std::fill_n(arrays_[i] + count, simd::kMaxLanes, 0.0F);  // A padded span and fold() read on.
  }
  if (layout_.fold_ != nullptr) layout_.fold_(layout_.constants_, arrays_[0], arrays_[1], count);
}

}  // namespace acl_tune::host
