#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "kernels/neon/kernel.hpp"
#include "runtime/core/problem.hpp"
#include "runtime/core/tensor.hpp"
#include "tuner/reference/scratch.hpp"

namespace acl_tune::test {

inline constexpr std::array kAddMulAddTypes = {DataType::f32, DataType::f16, DataType::qasymm8,
                                               DataType::qasymm8_signed};
inline constexpr std::array kDequantizeTypes = {DataType::qasymm8, DataType::qasymm8_signed,
                                                DataType::qsymm16};
inline constexpr Limits kFourThreads{
    .kind = DeviceKind::host, .compute_units = 4, .max_allocation = 1LL << 40};

/// Dense calls with ordinary scales, not yet complete.
Call add_mul_add(DataType type, const Shape& shape, bool with_sum);
Call dequantize(DataType type, const Shape& shape);
Call copy(const Shape& shape);

Call completed(const Call& call);

Choice choice_of(simd::Target target, int unroll = 1, int threads = 1, int block = 0, bool stream = false);

/// Where each buffer lies between two pages that fault when touched.
struct Placement {
  bool at_end = true;
  std::size_t gap = 0;  ///< The bytes between it and that page. An odd number spoils every alignment.
};

/// Runs a complete call in guarded memory, on threads of its own, and returns the buffers afterwards.
std::vector<Bytes> run_guarded(const Call& call, const Choice& choice, const Scratch& scratch,
                               Placement placement = {});

/// Runs the call on awkward data and describes how the result differs from the reference; empty if it is
/// right.
std::string find_error(const Call& call, const Choice& choice, Placement placement = {},
                       std::uint64_t seed = 1);

Scratch make_scratch(const Call& call, std::uint64_t seed = 1);

}  // namespace acl_tune::test
