#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

#include "runtime/core/dimensions.hpp"
#include "runtime/core/problem.hpp"

namespace acl_tune {

/// Lanes of a CPU vector. Narrower registers take it in parts, which hides latency.
inline constexpr std::int64_t kCpuVec = 16;
/// The most that a GPU loads with one instruction.
inline constexpr std::int64_t kGpuVectorBytes = 16;

/// Larger groups need variants of their own on a GPU, since they leave an item fewer registers.
inline constexpr std::int64_t kLargestOrdinaryGroup = 256;

/// The fewest contiguous elements that a CPU gains by streaming, unless they fill whole cache lines.
inline constexpr std::int64_t kLeastStreamedRun = 4096;

inline bool is_one_of(std::int64_t value, std::initializer_list<std::int64_t> values) {
  for (const std::int64_t candidate : values) {
    if (candidate == value) return true;
  }
  return false;
}

/// The operator's name and the types of its inputs and first output.
std::string signature_of(const Call& call);

/// A letter for each dimension: 0 where the tensor is broadcast, 1 where it is dense, s where it has gaps.
std::string stride_pattern(std::span<const Dimension> dimensions, std::size_t operand);

/// The largest power of two that is at most `wanted` and that the device takes as a one-dimensional group.
std::int64_t legal_group_size(std::int64_t wanted, const Limits& limits);
Axis group_size_axis(const Limits& limits);

/// The least power of two that is at least `value`.
std::int64_t power_of_two_from(std::int64_t value);

/// A launch of at least `items` work-items in whole groups.
Launch linear_launch(std::string kernel, std::int64_t items, std::int64_t group_size);

/// Whether to write past the caches when nothing has been measured.
bool streams_by_default(std::int64_t bytes, const Limits& limits);
/// Whether it is worth measuring.
bool may_stream(std::int64_t bytes, const Limits& limits);

}  // namespace acl_tune
