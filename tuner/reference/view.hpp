#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/core/tensor.hpp"

namespace acl_tune::reference {

/// The same elements seen with a larger shape, as NumPy broadcasts. `tensor` must have its strides.
Tensor broadcast_view(const Tensor& tensor, const Shape& shape);

/// Walks a view in row-major order, and starts again after its last element.
class Cursor {
 public:
  explicit Cursor(const Tensor& tensor);

  /// Passes the next `count` elements to `visit(offset, stride, length)` as evenly spaced runs.
  template <typename Visit>
  void advance(std::int64_t count, Visit&& visit) {
    Dimension& inner = dimensions_[0];
    while (count > 0) {
      const std::int64_t length = std::min(count, inner.extent - inner.index);
      visit(row_offset_ + inner.index * inner.stride, inner.stride, length);
      count -= length;
      inner.index += length;
      if (inner.index == inner.extent) next_row();
    }
  }

  /// Goes to the element at that row-major position.
  void seek(std::int64_t position);

 private:
  struct Dimension {
    std::int64_t extent = 1;
    std::int64_t stride = 1;
    std::int64_t index = 0;
  };

  void next_row() {
    dimensions_[0].index = 0;
    for (Dimension& outer : std::span(dimensions_).subspan(1, rank_ - 1)) {
      row_offset_ += outer.stride;
      if (++outer.index < outer.extent) return;
      row_offset_ -= outer.stride * outer.extent;
      outer.index = 0;
    }
  }

  std::array<Dimension, kMaxRank> dimensions_;  ///< Innermost first, with contiguous ones merged.
  std::size_t rank_ = 1;
  std::int64_t row_offset_;
};

/// Takes a view's elements out of its buffer, in row-major order.
class Reader {
 public:
  Reader(const Tensor& tensor, const std::byte* buffer)
      : type_(tensor.dtype), buffer_(buffer), cursor_(tensor) {}

  /// The next stored values; quantisation is not applied.
  void read(std::span<double> values);
  void read_bytes(std::span<std::byte> elements);
  void seek(std::int64_t position) { cursor_.seek(position); }

 private:
  DataType type_;
  const std::byte* buffer_;
  Cursor cursor_;
};

/// Puts a view's elements into its buffer, in row-major order.
class Writer {
 public:
  Writer(const Tensor& tensor, std::byte* buffer) : type_(tensor.dtype), buffer_(buffer), cursor_(tensor) {}

  /// Rounds values to a float type. For other types they must be whole and in range.
  void write(std::span<const double> values);
  void write_bytes(std::span<const std::byte> elements);

 private:
  DataType type_;
  std::byte* buffer_;
  Cursor cursor_;
};

/// Values as dense elements of the type, and back.
std::vector<std::byte> encode(DataType type, std::span<const double> values);
std::vector<double> decode(DataType type, std::span<const std::byte> elements);

}  // namespace acl_tune::reference
