#include "tuner/reference/view.hpp"

#include <cstring>

#include "tuner/reference/formats.hpp"

namespace acl_tune::reference {
namespace {

/// Calls `action` with a value of the C++ type that stores `type`.
template <typename Action>
void with_storage(DataType type, Action action) {
  if (type == DataType::f32) return action(float{});
  if (type == DataType::f16) return action(Half{});
  if (type == DataType::f64) return action(double{});
  const TypeInfo& stored = info(type);
  if (stored.bytes == 8) return stored.is_signed ? action(std::int64_t{}) : action(std::uint64_t{});
  if (stored.bytes == 4) return stored.is_signed ? action(std::int32_t{}) : action(std::uint32_t{});
  if (stored.bytes == 2) return stored.is_signed ? action(std::int16_t{}) : action(std::uint16_t{});
  return stored.is_signed ? action(std::int8_t{}) : action(std::uint8_t{});
}

void copy_run(std::byte* to, std::int64_t to_stride, const std::byte* from, std::int64_t from_stride,
              std::int64_t length, std::int64_t size) {
  if (to_stride == 1 && from_stride == 1) {
    std::copy_n(from, length * size, to);
    return;
  }
  for (std::int64_t i = 0; i < length; ++i) {
    std::copy_n(from + i * from_stride * size, size, to + i * to_stride * size);
  }
}

}  // namespace

Tensor broadcast_view(const Tensor& tensor, const Shape& shape) {
  Tensor view = tensor;
  view.shape = shape;
  view.strides.assign(shape.size(), 0);
  const std::size_t missing = shape.size() - tensor.shape.size();
  for (std::size_t i = 0; i < tensor.shape.size(); ++i) {
    if (tensor.shape[i] > 1) view.strides.at(missing + i) = tensor.strides[i];
  }
  return view;
}

Cursor::Cursor(const Tensor& tensor) : row_offset_(tensor.offset) {
  const Shape strides = tensor.strides.empty() ? dense_strides(tensor.shape) : tensor.strides;
  for (std::size_t i = tensor.shape.size(); i-- > 0;) {
    if (tensor.shape[i] == 1) continue;
    Dimension& last = dimensions_[rank_ - 1];
    if (last.extent == 1) {
      last = {tensor.shape[i], strides[i]};
    } else if (strides[i] == last.stride * last.extent) {
      last.extent *= tensor.shape[i];
    } else {
      dimensions_.at(rank_++) = {tensor.shape[i], strides[i]};
    }
  }
}

void Cursor::seek(std::int64_t position) {
  for (std::size_t i = 0; i < rank_; ++i) {
    Dimension& dimension = dimensions_[i];
    const std::int64_t index = position % dimension.extent;
    if (i > 0) row_offset_ += (index - dimension.index) * dimension.stride;
    dimension.index = index;
    position /= dimension.extent;
  }
}

void Reader::read(std::span<double> values) {
  with_storage(type_, [&](auto storage) {
    constexpr auto kSize = static_cast<std::int64_t>(sizeof storage);
    double* next = values.data();
    cursor_.advance(std::ssize(values), [&](std::int64_t offset, std::int64_t stride, std::int64_t length) {
      for (std::int64_t i = 0; i < length; ++i) {
        decltype(storage) element;
        std::memcpy(&element, buffer_ + (offset + i * stride) * kSize, sizeof element);
        *next++ = static_cast<double>(element);
      }
    });
  });
}

void Writer::write(std::span<const double> values) {
  with_storage(type_, [&](auto storage) {
    constexpr auto kSize = static_cast<std::int64_t>(sizeof storage);
    const double* next = values.data();
    cursor_.advance(std::ssize(values), [&](std::int64_t offset, std::int64_t stride, std::int64_t length) {
      for (std::int64_t i = 0; i < length; ++i) {
        const auto element = static_cast<decltype(storage)>(*next++);
        std::memcpy(buffer_ + (offset + i * stride) * kSize, &element, sizeof element);
      }
    });
  });
}

void Reader::read_bytes(std::span<std::byte> elements) {
  const std::int64_t size = info(type_).bytes;
  std::byte* next = elements.data();
  cursor_.advance(std::ssize(elements) / size, [&](auto offset, auto stride, auto length) {
    copy_run(next, 1, buffer_ + offset * size, stride, length, size);
    next += length * size;
  });
}

void Writer::write_bytes(std::span<const std::byte> elements) {
  const std::int64_t size = info(type_).bytes;
  const std::byte* next = elements.data();
  cursor_.advance(std::ssize(elements) / size, [&](auto offset, auto stride, auto length) {
    copy_run(buffer_ + offset * size, stride, next, 1, length, size);
    next += length * size;
  });
}

std::vector<std::byte> encode(DataType type, std::span<const double> values) {
  std::vector<std::byte> elements(values.size() * static_cast<std::size_t>(info(type).bytes));
  Writer({{std::ssize(values)}, type}, elements.data()).write(values);
  return elements;
}

std::vector<double> decode(DataType type, std::span<const std::byte> elements) {
  std::vector<double> values(elements.size() / static_cast<std::size_t>(info(type).bytes));
  Reader({{std::ssize(values)}, type}, elements.data()).read(values);
  return values;
}

}  // namespace acl_tune::reference
