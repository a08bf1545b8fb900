#include "tuner/reference/scratch.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/core/error.hpp"
#include "tuner/reference/reference.hpp"

namespace acl_tune {
namespace {

constexpr std::size_t kGuardBytes = 1024;

/// Repeated, it is a huge negative number in F16 and F32, so that reading it spoils a result. It differs
/// between buffers, so that copying one's guard over another's shows.
std::byte poison(std::size_t buffer) { return static_cast<std::byte>(0xf7 - buffer % 8); }

std::size_t dense_bytes(const Tensor& tensor) {
  return static_cast<std::size_t>(element_count(tensor.shape) * info(tensor.dtype).bytes);
}

/// The same elements, ordered by address. An output never overlaps itself, so its strides nest.
Tensor in_address_order(const Tensor& tensor) {
  std::vector<std::pair<std::int64_t, std::int64_t>> by_stride;
  for (std::size_t i = 0; i < tensor.strides.size(); ++i) {
    by_stride.emplace_back(tensor.strides[i], tensor.shape[i]);
  }
  std::ranges::sort(by_stride, std::greater());
  Tensor sorted = tensor;
  for (std::size_t i = 0; i < by_stride.size(); ++i) {
    std::tie(sorted.strides[i], sorted.shape[i]) = by_stride[i];
  }
  return sorted;
}

/// The first byte that differs outside `written`, which may be null.
std::optional<std::int64_t> first_change(const Bytes& before, const Bytes& after, const Tensor* written) {
  std::optional<std::int64_t> change;
  std::int64_t checked = 0;
  const auto skip = [&](std::int64_t start, std::int64_t length) {
    const std::byte* old = before.data() + checked;
    const std::byte* now = after.data() + checked;
    if (!change && std::memcmp(old, now, static_cast<std::size_t>(start - checked)) != 0) {
      change = std::mismatch(old, before.data() + start, now).first - before.data();
    }
    checked = start + length;
  };
  if (written != nullptr) {
    const std::int64_t size = info(written->dtype).bytes;
    reference::Cursor cursor(in_address_order(*written));
    cursor.advance(element_count(written->shape), [&](auto offset, auto stride, auto length) {
      if (stride == 1) return skip(offset * size, length * size);
      for (std::int64_t i = 0; i < length; ++i) skip((offset + i * stride) * size, size);
    });
  }
  skip(std::ssize(before), 0);
  return change;
}

}  // namespace

Scratch::Scratch(const Operation& operation, const Call& call, Fill fill, std::uint64_t seed)
    : Scratch(reference::make_reference(operation, call), fill, seed) {}

Scratch::Scratch(std::shared_ptr<const reference::Reference> reference, Fill fill, std::uint64_t seed)
    : reference_(std::move(reference)) {
  const Call& call = reference_->call();
  const auto add_buffer = [&](const Tensor& tensor) {
    buffers_.emplace_back(buffer_bytes(tensor) + kGuardBytes, poison(buffers_.size()));
    return buffers_.size() - 1;
  };
  reference::Random random(seed);
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    buffer_of_tensor_.push_back(add_buffer(call.inputs[i]));
    reference::Writer writer(call.inputs[i], buffers_[i].data());
    reference_->fill(i, fill, random, writer);
  }
  for (const Tensor& output : call.outputs) {
    buffer_of_tensor_.push_back(output.alias ? *output.alias : add_buffer(output));
  }
  if (fill == Fill::timing && buffers_.size() < buffer_of_tensor_.size()) {
    safe_repeats_ = reference_->safe_repeats(
        std::span<const std::byte* const>(starts(buffers_)).first(call.inputs.size()));
  }
}

void Scratch::set_input(std::size_t index, std::span<const std::byte> elements) {
  const Tensor& input = reference_->call().inputs.at(index);
  if (elements.size() != dense_bytes(input)) {
    reject("inputs[{}]: takes {} bytes, but was given {}", index, dense_bytes(input), elements.size());
  }
  reference::Writer(input, buffers_[index].data()).write_bytes(elements);
}

Bytes Scratch::output(std::size_t index, const std::vector<Bytes>& after) const {
  const Call& call = reference_->call();
  Bytes elements(dense_bytes(call.outputs.at(index)));
  reference::Reader(call.outputs[index], starts(after)[call.inputs.size() + index]).read_bytes(elements);
  return elements;
}

std::optional<std::string> Scratch::find_error(const std::vector<Bytes>& after) const {
  const std::vector<const std::byte*> old = starts(buffers_);
  const std::vector<const std::byte*> now = starts(after);
  const std::size_t inputs = reference_->call().inputs.size();
  auto error = reference_->find_error(std::span(old).first(inputs), std::span(now).subspan(inputs));
  for (std::size_t i = 0; i < after.size() && !error; ++i) error = find_stray_write(i, after[i]);
  return error;
}

std::vector<const std::byte*> Scratch::starts(const std::vector<Bytes>& images) const {
  const auto size = [](const Bytes& image) { return image.size(); };
  if (!std::ranges::equal(images, buffers_, {}, size, size)) {
    fail(Code::internal, "the buffers after a call differ in number or size from those before it");
  }
  std::vector<const std::byte*> result;
  result.reserve(buffer_of_tensor_.size());
  for (const std::size_t buffer : buffer_of_tensor_) result.push_back(images[buffer].data());
  return result;
}

std::optional<std::string> Scratch::find_stray_write(std::size_t buffer, const Bytes& after) const {
  const Call& call = reference_->call();
  const auto outputs = std::span(buffer_of_tensor_).subspan(call.inputs.size());
  const auto output = static_cast<std::size_t>(std::ranges::find(outputs, buffer) - outputs.begin());
  const Tensor* written = output < outputs.size() ? &call.outputs[output] : nullptr;
  const std::optional<std::int64_t> byte = first_change(buffers_[buffer], after, written);
  if (!byte) return std::nullopt;
  if (written == nullptr)
    return fmt::format("byte {} of the buffer of inputs[{}] was changed", *byte, buffer);
  const bool in_guard = static_cast<std::uint64_t>(*byte) >= buffer_bytes(*written);
  return fmt::format("byte {} of the buffer of outputs[{}] was changed, {} the view", *byte, output,
                     in_guard ? "past the end of" : "outside");
}

}  // namespace acl_tune
