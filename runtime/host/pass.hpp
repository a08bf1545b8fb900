#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "kernels/neon/kernel.hpp"
#include "runtime/host/view.hpp"

namespace acl_tune::host {

/// The operands of a kernel, as in simd::Span.
enum Operand : std::size_t { kA, kB, kOut, kSum, kOperands };

using Views = std::array<std::optional<View>, kOperands>;
using Buffers = std::array<std::byte*, kOperands>;

simd::Element element_of(DataType type);
simd::Quantization quantization_of(const Tensor& tensor);

/// Runs a kernel over tensors of one shape and any strides. The kernel works straight on stretches of
/// adjacent elements; a tensor that has only short ones is packed into a small buffer on the stack.
class Pass {
 public:
  Pass(simd::Kernel kernel, const simd::Constants& constants, Views views, bool stream);

  /// Covers `count` elements from `first` on, in row-major order. The coefficients start at `first`.
  void run(const Buffers& buffers, std::int64_t first, std::int64_t count,
           simd::Coefficients coefficients) const;

  [[nodiscard]] const simd::Kernel& kernel() const { return kernel_; }
  [[nodiscard]] const simd::Constants& constants() const { return constants_; }
  [[nodiscard]] const View& view(Operand operand) const { return *views_[operand]; }

 private:
  [[nodiscard]] std::int64_t span_length(std::int64_t first, std::int64_t count) const;
  void run_span(const Buffers& buffers, std::int64_t first, std::int64_t count,
                const simd::Coefficients& coefficients) const;

  simd::Kernel kernel_;
  simd::Constants constants_;
  Views views_;
  std::array<bool, kOperands> packed_{};
  bool stream_;
};

}  // namespace acl_tune::host
