#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/host/pass.hpp"

namespace acl_tune::host {

/// Turns one vector of coefficients, of any type and stride, into floats.
class CoefficientReader {
 public:
  CoefficientReader(const Tensor& tensor, simd::Target target);

  void read(std::byte* buffer, std::int64_t first, std::int64_t count, float* result) const;

 private:
  View view_;
  std::int64_t stride_bytes_;
  std::optional<Pass> dequantize_;  ///< Empty for F32.
  std::vector<float> scales_;
};

/// How add_mul_add's coefficients are laid out for a kernel: as floats, and repeated, so that one loop runs
/// across rows at full width however few the channels are. Each thread fills a table of its own, which is
/// quicker than fetching a shared one from another core's cache.
class CoefficientLayout {
 public:
  /// Wider rows are served through a window of this many channels.
  static constexpr std::size_t kMaxPeriod = 4096;
  static constexpr std::size_t kSlack = simd::kMaxStep + 2 * simd::kMaxLanes / sizeof(float);
  static constexpr std::size_t kMaxTableBytes = 2 * (kMaxPeriod + kSlack) * sizeof(float) + simd::kMaxLanes;

  CoefficientLayout(const Call& call, simd::Target target, const Pass& pass);

  /// The memory that one table needs, at any alignment.
  [[nodiscard]] std::size_t table_bytes() const { return 2 * pitch_ * sizeof(float) + simd::kMaxLanes; }

 private:
  friend class CoefficientTable;

  std::array<CoefficientReader, 2> readers_;
  simd::Fold fold_;
  simd::Constants constants_;
  std::size_t channels_;
  std::size_t period_;
  std::size_t pitch_;  ///< From the table's `mul` to its `add`.
};

/// One thread's coefficients during one run.
class CoefficientTable {
 public:
  struct Cover {
    simd::Coefficients coefficients;
    std::int64_t count;
  };

  /// `buffers` are those of bn_mul and bn_add. Entry 0 goes `skew` floats after an aligned address, to match
  /// the output, so that the kernel's aligned stores meet aligned coefficients.
  CoefficientTable(const CoefficientLayout& layout, std::array<std::byte*, 2> buffers, void* memory,
                   std::size_t skew);

  /// The coefficients for as many as possible of `count` elements from `first` on.
  Cover cover(std::int64_t first, std::int64_t count);

 private:
  void load(std::size_t first, std::size_t count);

  const CoefficientLayout& layout_;
  std::array<std::byte*, 2> buffers_;
  std::array<float*, 2> arrays_{};
};

}  // namespace acl_tune::host
