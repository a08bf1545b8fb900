// Moves stored values to and from F32 lanes. What differs between NEON and x86 is here and in
// fixed_point-inl.hpp.
// Like each -inl file, it is compiled once for every target, inside that target's namespace: see targets.cpp.

constexpr bool kHasStreaming = HWY_ARCH_X86 != 0;

template <typename T>
using Tag = hn::ScalableTag<T>;
template <typename T>
using Vector = hn::Vec<Tag<T>>;
using Floats = Vector<float>;
using Ints = Vector<std::int32_t>;
using Shorts = Vector<std::int16_t>;
using Half = hwy::float16_t;
using Halves = hn::Vec<hn::Rebind<Half, Tag<float>>>;

template <typename T>
constexpr std::size_t kLanes = hn::MaxLanes(Tag<T>());

/// The lanes of one Vector<T>, as floats.
template <typename T>
struct Widened {
  static constexpr std::size_t kParts = sizeof(float) / sizeof(T);
  Floats part[kParts];
};

template <typename T>
HWY_INLINE const T* element(const std::byte* data, std::size_t index) {
  return reinterpret_cast<const T*>(data + index * sizeof(T));
}

HWY_INLINE Floats splat(float value) { return hn::Set(Tag<float>(), value); }

template <typename V>
HWY_INLINE Floats to_floats(V values) {
  if constexpr (std::is_same_v<V, Floats>) {
    return values;
  } else if constexpr (std::is_same_v<V, Halves>) {
    return hn::PromoteTo(Tag<float>(), values);
  } else {
    return hn::ConvertTo(Tag<float>(), hn::PromoteTo(Tag<std::int32_t>(), values));
  }
}

#if HWY_ARCH_ARM
/// NEON widens in registers, a doubling at a time; x86 widens as it loads.
template <typename T>
HWY_INLINE void load_shorts(const T* source, Shorts (&halves)[2]) {
  const auto bytes = hn::LoadU(Tag<T>(), source);
  halves[0] = hn::PromoteTo(Tag<std::int16_t>(), hn::LowerHalf(bytes));
  if constexpr (std::is_signed_v<T>) {
    halves[1] = Shorts(vmovl_high_s8(bytes.raw));
  } else {
    halves[1] = Shorts(vreinterpretq_s16_u16(vmovl_high_u8(bytes.raw)));
  }
}
#endif

template <typename T>
HWY_INLINE Widened<T> load_floats(const T* source) {
  Widened<T> result{};
#if HWY_ARCH_ARM
  if constexpr (sizeof(T) == 1) {
    Shorts halves[2];
    load_shorts(source, halves);
    const hn::Half<Tag<std::int16_t>> half;
    return {{to_floats(hn::LowerHalf(halves[0])), to_floats(hn::UpperHalf(half, halves[0])),
             to_floats(hn::LowerHalf(halves[1])), to_floats(hn::UpperHalf(half, halves[1]))}};
  }
#endif
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < Widened<T>::kParts; ++i) {
    result.part[i] = to_floats(hn::LoadU(hn::Rebind<T, Tag<float>>(), source + i * kLanes<float>));
  }
  return result;
}

/// Rounds to F32 or F16.
template <typename T>
HWY_INLINE auto round_to(Floats values) {
  if constexpr (std::is_same_v<T, Half>) {
    return hn::DemoteTo(hn::Rebind<Half, Tag<float>>(), values);
  } else {
    return values;
  }
}

/// NaN stays NaN.
HWY_INLINE Floats clamp(Floats values, Floats low, Floats high) {
#if HWY_ARCH_ARM
  return Floats(vminq_f32(vmaxq_f32(values.raw, low.raw), high.raw));
#else
  return hn::Min(high, hn::Max(low, values));  // Given a NaN, these return their second operand.
#endif
}

#if HWY_ARCH_ARM

template <typename T>
HWY_INLINE auto quantize_half(Floats first, Floats second, std::int32_t zero_point) {
  const Tag<std::int16_t> tag;
  const auto low = hn::BitCast(tag, Ints(vcvtaq_s32_f32(first.raw)));
  const auto high = hn::BitCast(tag, Ints(vcvtaq_s32_f32(second.raw)));
  const auto stored =
      hn::Add(hn::ConcatEven(tag, high, low), hn::Set(tag, static_cast<std::int16_t>(zero_point)));
  return hn::DemoteTo(hn::Half<Tag<T>>(), stored);
}

/// Rounds half away from zero, adds the zero point and saturates to 8 bits. The values must fit 16 bits.
template <typename T>
HWY_INLINE Vector<T> quantize(const Widened<T>& steps, std::int32_t zero_point) {
  return hn::Combine(Tag<T>(), quantize_half<T>(steps.part[2], steps.part[3], zero_point),
                     quantize_half<T>(steps.part[0], steps.part[1], zero_point));
}

#else

/// The two vectors' stored values, taking turns.
HWY_INLINE Shorts round_pair(Floats even, Floats odd, std::int32_t zero_point) {
  // Adding 1.5 * 2^23 leaves the nearest integer in the low bits. The factor moves a tie away from zero.
  const Floats factor = splat(1 + 0x1p-23F);
  const Floats shift = splat(0x1.8p23F + static_cast<float>(zero_point));
  const auto raised = hn::ShiftLeft<16>(hn::BitCast(Tag<std::uint32_t>(), hn::MulAdd(odd, factor, shift)));
  const Tag<std::int16_t> tag;
  return hn::OddEven(hn::BitCast(tag, raised), hn::BitCast(tag, hn::MulAdd(even, factor, shift)));
}

/// Saturates to 8 bits. Each 16-byte block of the result holds that block of `a`, then that of `b`.
template <typename T>
HWY_INLINE Vector<T> pack(Shorts a, Shorts b) {
#if HWY_TARGET == HWY_AVX2
  return {std::is_signed_v<T> ? _mm256_packs_epi16(a.raw, b.raw) : _mm256_packus_epi16(a.raw, b.raw)};
#else
  return {std::is_signed_v<T> ? _mm512_packs_epi16(a.raw, b.raw) : _mm512_packus_epi16(a.raw, b.raw)};
#endif
}

/// Puts the groups of four bytes in order, after narrowing four vectors block by block.
template <typename T>
HWY_INLINE Vector<T> sort_groups(Vector<T> groups) {
  static constexpr std::int32_t kTwoBlocks[] = {0, 4, 1, 5, 2, 6, 3, 7};
  static constexpr std::int32_t kFourBlocks[] = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
  const Tag<std::int32_t> tag;
  const auto order = hn::SetTableIndices(tag, HWY_TARGET == HWY_AVX2 ? +kTwoBlocks : +kFourBlocks);
  return hn::BitCast(Tag<T>(), hn::TableLookupLanes(hn::BitCast(tag, groups), order));
}

/// The same as NEON's. Narrowing out of order and sorting once at the end saves a third of the instructions.
template <typename T>
HWY_INLINE Vector<T> quantize(const Widened<T>& steps, std::int32_t zero_point) {
  alignas(16) static constexpr T kByteOrder[] = {0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15};
  const Vector<T> mixed = pack<T>(round_pair(steps.part[0], steps.part[1], zero_point),
                                  round_pair(steps.part[2], steps.part[3], zero_point));
  return sort_groups<T>(hn::TableLookupBytes(mixed, hn::LoadDup128(Tag<T>(), kByteOrder)));
}

#endif
