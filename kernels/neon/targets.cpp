// Compiles the -inl files once for each vector target, and picks among the targets at run time.

#include <algorithm>
#include <type_traits>

#include "kernels/neon/folding.hpp"
#include "kernels/neon/kernel.hpp"
#include "kernels/neon/plain.hpp"

#ifdef __aarch64__
// Every AArch64 processor has NEON. Highway's own detection would also demand AES, which some boards lack.
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#else
// The targets below AVX2 have no F16 conversion and no fused multiply-add.
#define HWY_DISABLED_TARGETS (~(HWY_AVX2 | HWY_AVX3 | HWY_EMU128 | HWY_SCALAR))
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/neon/targets.cpp"
#include <hwy/foreach_target.h>
// This order is Highway's.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

#if HWY_ARCH_ARM_A64 || HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
HWY_BEFORE_NAMESPACE();
namespace acl_tune::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "kernels/neon/lanes-inl.hpp"
// These need the lanes.
#include "kernels/neon/fixed_point-inl.hpp"
#include "kernels/neon/sweep-inl.hpp"
// The operations.
#include "kernels/neon/add_mul_add-inl.hpp"
#include "kernels/neon/copy-inl.hpp"
#include "kernels/neon/dequantize-inl.hpp"

Kernel vector_kernel(Function function, Element type, Arithmetic arithmetic) {
  if (function == Function::add_mul_add) return add_mul_add_kernel<false>(type, arithmetic);
  if (function == Function::add_mul_add_with_sum) return add_mul_add_kernel<true>(type, arithmetic);
  return function == Function::dequantize ? dequantize_kernel(type) : kernel<Copy>();
}

}  // namespace
}  // namespace acl_tune::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace acl_tune::simd {
namespace {

struct Implementation {
  Target target;
  std::int64_t needs;  ///< Bits of hwy::SupportedTargets().
  Kernel (*find)(Function, Element, Arithmetic);
};

constexpr Implementation kImplementations[] = {
    {Target::plain, 0,
     [](Function function, Element type, Arithmetic) { return plain_kernel(function, type); }},
#if HWY_ARCH_ARM_A64
    {Target::neon, 0, HWY_NAMESPACE::vector_kernel},
#endif
#if HWY_TARGETS & HWY_AVX2
    {Target::avx2, HWY_AVX2, N_AVX2::vector_kernel},
#endif
#if HWY_TARGETS & HWY_AVX3
    {Target::avx512, HWY_AVX3, N_AVX3::vector_kernel},
#endif
};

std::vector<Target> detect_targets() {
  const std::int64_t supported = HWY_SUPPORTED_TARGETS;
  std::vector<Target> targets;
  for (const Implementation& implementation : kImplementations) {
    if ((supported & implementation.needs) == implementation.needs) targets.push_back(implementation.target);
  }
  return targets;
}

}  // namespace

const std::vector<Target>& available_targets() {
  static const std::vector<Target> targets = detect_targets();
  return targets;
}

std::string_view name(Target target) {
  constexpr std::array<std::string_view, 4> kNames = {"plain", "neon", "avx2", "avx512"};
  return kNames.at(static_cast<std::size_t>(target));
}

bool can_stream(Target target) { return target == Target::avx2 || target == Target::avx512; }

void finish_streaming() { hwy::FlushStream(); }

Kernel find_kernel(Target target, Function function, Element element, Arithmetic arithmetic) {
  for (const Implementation& implementation : kImplementations) {
    if (implementation.target == target) return implementation.find(function, element, arithmetic);
  }
  return {};
}

}  // namespace acl_tune::simd
#endif
