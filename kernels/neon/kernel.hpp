#pragma once

// The host's kernels. Each one is a loop over consecutive elements, with no state and no threads.
// None needs alignment or touches a byte outside its span, and an output may be exactly an input.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace acl_tune::simd {

/// Raise this when a change to the kernels makes the winners that were tuned for them stale.
inline constexpr std::string_view kRevision = "2";

enum class Target { plain, neon, avx2, avx512 };
enum class Function { add_mul_add, add_mul_add_with_sum, dequantize, copy };
enum class Element { f32, f16, u8, s8, s16 };
/// The forms of quantised add_mul_add, the more general first. See folding.hpp.
enum class Arithmetic { floating_point, fixed_point };

inline constexpr std::array<int, 3> kUnrolls = {1, 2, 4};
/// The widest vector, in bytes. One step of a kernel reads one vector from each input.
inline constexpr std::size_t kMaxLanes = 64;
/// The most elements that one turn of any loop takes.
inline constexpr std::size_t kMaxStep = kMaxLanes * kUnrolls.back();

/// Element i of a span has the coefficients at (phase + i) % period. The period is at least kMaxStep,
/// and a span that reaches its end needs the arrays to go on repeating for kMaxStep more entries.
struct Coefficients {
  const float* mul = nullptr;
  const float* add = nullptr;
  std::size_t phase = 0;
  std::size_t period = std::size_t{1} << 30;  ///< Kernels without coefficients just get a long one.
};

struct Span {
  const std::byte* a = nullptr;
  const std::byte* b = nullptr;
  std::byte* out = nullptr;
  std::byte* sum = nullptr;
  std::size_t count = 0;  ///< At least Kernel::lanes.
  Coefficients coefficients;
  /// Allows prefetching and stores that bypass the caches. Call finish_streaming() after the last span.
  bool stream = false;
};

struct Quantization {
  float scale = 1;
  std::int32_t zero_point = 0;
};

struct Constants {
  Quantization a, b, out, sum;
  float low = 0;  ///< The bounds of add_mul_add's result; stored values if it is quantised.
  float high = 0;
  int unroll = 1;  ///< One of kUnrolls.
};

/// Rewrites dequantised coefficients in place, up to the next whole vector after `count`.
using Fold = void (*)(const Constants& constants, float* mul, float* add, std::size_t count);

struct Kernel {
  void (*run)(const Span&, const Constants&) = nullptr;
  std::size_t lanes = 1;
  Fold fold = nullptr;  ///< Set if the kernel needs its coefficients folded.
};

/// The targets that this processor can run, narrowest first. The first is always `plain`.
const std::vector<Target>& available_targets();
std::string_view name(Target target);
/// Whether Span::stream makes any difference.
bool can_stream(Target target);
/// Orders this thread's streaming stores before its later ones.
void finish_streaming();

/// `target` must be available. add_mul_add takes any element but s16, dequantize any but f32, and copy u8.
Kernel find_kernel(Target target, Function function, Element element,
                   Arithmetic arithmetic = Arithmetic::floating_point);

}  // namespace acl_tune::simd
