// Moves stored values to and from F32 lanes. Everything that differs between NEON and x86 is here.
// Like each -inl file, it is compiled once for every target, inside that target's namespace: see targets.cpp.

constexpr bool kHasStreaming = HWY_ARCH_X86 != 0;

template <typename T>
using Tag = hn::ScalableTag<T>;
template <typename T>
using Vector = hn::Vec<Tag<T>>;
using Floats = Vector<float>;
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

template <typename T>
HWY_INLINE T* element(std::byte* data, std::size_t index) {
  return reinterpret_cast<T*>(data + index * sizeof(T));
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

template <typename T>
HWY_INLINE Widened<T> load_floats(const T* source) {
  Widened<T> result{};
#if HWY_ARCH_ARM
  // NEON widens in registers, a doubling at a time; x86 widens as it loads.
  if constexpr (sizeof(T) == 1) {
    const auto bytes = hn::LoadU(Tag<T>(), source);
    const auto low = hn::PromoteTo(Tag<std::int16_t>(), hn::LowerHalf(bytes));
    const auto high = hn::PromoteTo(Tag<std::int16_t>(), hn::UpperHalf(hn::Half<Tag<T>>(), bytes));
    const hn::Half<Tag<std::int16_t>> half;
    return {{to_floats(hn::LowerHalf(low)), to_floats(hn::UpperHalf(half, low)),
             to_floats(hn::LowerHalf(high)), to_floats(hn::UpperHalf(half, high))}};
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

/// Rounds half away from zero and adds the zero point. The results must fit 16 bits.
HWY_INLINE Vector<std::int16_t> round_away(Floats first, Floats second, std::int32_t zero_point) {
  const Tag<std::int16_t> tag;
#if HWY_ARCH_ARM
  const auto low = hn::BitCast(tag, Vector<std::int32_t>(vcvtaq_s32_f32(first.raw)));
  const auto high = hn::BitCast(tag, Vector<std::int32_t>(vcvtaq_s32_f32(second.raw)));
  return hn::Add(hn::ConcatEven(tag, high, low), hn::Set(tag, static_cast<std::int16_t>(zero_point)));
#else
  // Adding 1.5 * 2^23 leaves the nearest integer in the low bits. The factor moves a tie away from zero.
  const Floats factor = splat(1 + 0x1p-23F);
  const Floats shift = splat(0x1.8p23F + static_cast<float>(zero_point));
  return hn::ConcatEven(tag, hn::BitCast(tag, hn::MulAdd(second, factor, shift)),
                        hn::BitCast(tag, hn::MulAdd(first, factor, shift)));
#endif
}

/// Turns values counted in steps into 8-bit stored values between two bounds.
template <typename T>
HWY_INLINE Vector<T> quantize(const Widened<T>& steps, std::int32_t zero_point, Vector<std::int16_t> low,
                              Vector<std::int16_t> high) {
  const auto first = hn::Clamp(round_away(steps.part[0], steps.part[1], zero_point), low, high);
  const auto second = hn::Clamp(round_away(steps.part[2], steps.part[3], zero_point), low, high);
  return hn::ConcatEven(Tag<T>(), hn::BitCast(Tag<T>(), second), hn::BitCast(Tag<T>(), first));
}

/// Streaming needs an address that is a multiple of the vector's size.
template <bool kStream, typename V>
HWY_INLINE void store(V values, void* destination) {
  const hn::Repartition<std::uint8_t, hn::DFromV<V>> tag;
  auto* bytes = static_cast<std::uint8_t*>(destination);
  if constexpr (kStream) {
    hn::Stream(hn::BitCast(tag, values), tag, bytes);
  } else {
    hn::StoreU(hn::BitCast(tag, values), tag, bytes);
  }
}

template <bool kStream, typename V, std::size_t kParts, typename T>
HWY_INLINE void store_parts(const V (&parts)[kParts], T* destination) {
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < kParts; ++i) store<kStream>(parts[i], destination + i * kLanes<float>);
}
