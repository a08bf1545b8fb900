#include "runtime/host/view.hpp"

#include <algorithm>
#include <cstring>

namespace acl_tune::host {
namespace {

template <std::int64_t kBytes>
void copy_strided(const std::byte* from, std::int64_t from_stride, std::byte* to, std::int64_t to_stride,
                  std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    std::memcpy(to + i * to_stride * kBytes, from + i * from_stride * kBytes, kBytes);
  }
}

inline void copy_row(const std::byte* from, std::int64_t from_stride, std::byte* to, std::int64_t to_stride,
                     std::int64_t count, std::int64_t bytes) {
  if (from_stride == 1 && to_stride == 1) {
    std::memcpy(to, from, static_cast<std::size_t>(count * bytes));
  } else if (bytes == 1) {
    copy_strided<1>(from, from_stride, to, to_stride, count);
  } else if (bytes == 2) {
    copy_strided<2>(from, from_stride, to, to_stride, count);
  } else {
    copy_strided<4>(from, from_stride, to, to_stride, count);
  }
}

}  // namespace

View::View(const Tensor& tensor)
    : element_bytes_(info(tensor.dtype).bytes),
      offset_(tensor.offset),
      dimensions_(merge_dimensions(broadcast_dimensions(tensor.shape, std::array{&tensor}))) {}

std::int64_t View::byte_offset(std::int64_t index) const {
  const std::size_t outermost = dimensions_.size() - 1;
  std::int64_t offset = offset_;
  for (std::size_t axis = 0; axis < outermost; ++axis) {
    offset += index % extent(axis) * stride(axis);
    index /= extent(axis);
  }
  return (offset + index * stride(outermost)) * element_bytes_;
}

/// Calls visit(offset in the buffer, offset when packed, length) for each row or part of one.
template <typename Visit>
void View::for_each_row(std::int64_t first, std::int64_t count, Visit visit) const {
  const std::size_t rank = dimensions_.size();
  const std::int64_t width = extent(0);
  const std::int64_t height = rank > 1 ? extent(1) : 1;
  const std::int64_t pitch = rank > 1 ? stride(1) * element_bytes_ : 0;
  for (std::int64_t done = 0; done < count;) {
    // Dividing once for each plane, not for each row, matters when rows are a few elements long.
    std::int64_t column = (first + done) % width;
    std::int64_t start = byte_offset(first + done - column);
    for (std::int64_t row = (first + done) / width % height; row < height && done < count; ++row) {
      const std::int64_t length = std::min(width - column, count - done);
      visit(start + column * stride(0) * element_bytes_, done * element_bytes_, length);
      done += length;
      start += pitch;
      column = 0;
    }
  }
}

void View::gather(const std::byte* buffer, std::int64_t first, std::int64_t count, std::byte* packed) const {
  for_each_row(first, count, [&](std::int64_t offset, std::int64_t packed_offset, std::int64_t length) {
    copy_row(buffer + offset, stride(0), packed + packed_offset, 1, length, element_bytes_);
  });
}

void View::scatter(const std::byte* packed, std::int64_t first, std::int64_t count, std::byte* buffer) const {
  for_each_row(first, count, [&](std::int64_t offset, std::int64_t packed_offset, std::int64_t length) {
    copy_row(packed + packed_offset, 1, buffer + offset, stride(0), length, element_bytes_);
  });
}

}  // namespace acl_tune::host
