#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/core/dimensions.hpp"

namespace acl_tune::host {

/// Finds the elements of a complete tensor by their index in row-major order.
class View {
 public:
  explicit View(const Tensor& tensor);

  [[nodiscard]] std::int64_t element_bytes() const { return element_bytes_; }
  [[nodiscard]] bool is_dense() const { return dimensions_.size() == 1 && stride(0) == 1; }
  /// The length of its stretches of adjacent elements.
  [[nodiscard]] std::int64_t run_length() const { return stride(0) == 1 ? extent(0) : 1; }
  /// How many adjacent elements there are from this one on.
  [[nodiscard]] std::int64_t run_from(std::int64_t index) const {
    return run_length() - (is_dense() ? index : index % run_length());
  }
  /// From the start of the buffer.
  [[nodiscard]] std::int64_t byte_offset(std::int64_t index) const;

  void gather(const std::byte* buffer, std::int64_t first, std::int64_t count, std::byte* packed) const;
  void scatter(const std::byte* packed, std::int64_t first, std::int64_t count, std::byte* buffer) const;

 private:
  [[nodiscard]] std::int64_t extent(std::size_t axis) const { return dimensions_[axis].extent; }
  [[nodiscard]] std::int64_t stride(std::size_t axis) const { return dimensions_[axis].strides[0]; }
  template <typename Visit>
  void for_each_row(std::int64_t first, std::int64_t count, Visit visit) const;

  std::int64_t element_bytes_;
  std::int64_t offset_;
  std::vector<Dimension> dimensions_;  ///< Merged, innermost first.
};

}  // namespace acl_tune::host
