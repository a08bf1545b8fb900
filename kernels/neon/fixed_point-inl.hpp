// The lanes of the fixed-point form in folding.hpp, which NEON and x86 compute in different shapes:
//   load_pairs(a, b)                 widens one vector from each input to 16 bits
//   load_weights(mul, add)           reads as many folded coefficients; same_weights() repeats one
//   weigh<T>(pairs, weights)         gives the saturated stored values

#if HWY_ARCH_ARM

struct Pairs {
  Shorts a[2], b[2];
};

struct Weights {
  Pairs factors;
  Ints bias[4];
};

template <typename T>
HWY_INLINE Pairs load_pairs(const T* a, const T* b) {
  Pairs pairs{};
  load_shorts(a, pairs.a);
  load_shorts(b, pairs.b);
  return pairs;
}

HWY_INLINE Weights load_weights(const float* mul, const float* add) {
  Weights weights{};
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < 4; ++i) {
    weights.bias[i] = hn::BitCast(Tag<std::int32_t>(), hn::LoadU(Tag<float>(), add + 4 * i));
    if (i % 2 != 0) continue;
    const Tag<std::int16_t> tag;
    const Shorts low = hn::BitCast(tag, hn::LoadU(Tag<float>(), mul + 4 * i));
    const Shorts high = hn::BitCast(tag, hn::LoadU(Tag<float>(), mul + 4 * i + 4));
    weights.factors.a[i / 2] = hn::ConcatEven(tag, high, low);
    weights.factors.b[i / 2] = hn::ConcatOdd(tag, high, low);
  }
  return weights;
}

HWY_INLINE Weights same_weights(Ints factors, Ints bias) {
  const Tag<std::int16_t> tag;
  const Shorts a = hn::Broadcast<0>(hn::BitCast(tag, factors));
  const Shorts b = hn::Broadcast<1>(hn::BitCast(tag, factors));
  return {{{a, a}, {b, b}}, {bias, bias, bias, bias}};
}

template <typename T>
HWY_INLINE Vector<T> weigh(const Pairs& pairs, const Weights& weights) {
  Shorts halves[2];
  HWY_UNROLL(2)
  for (std::size_t i = 0; i < 2; ++i) {
    const int16x8_t a = pairs.a[i].raw;
    const int16x8_t b = pairs.b[i].raw;
    const int16x8_t of_a = weights.factors.a[i].raw;
    const int16x8_t of_b = weights.factors.b[i].raw;
    const int32x4_t low = vmlal_s16(vmlal_s16(weights.bias[2 * i].raw, vget_low_s16(a), vget_low_s16(of_a)),
                                    vget_low_s16(b), vget_low_s16(of_b));
    const int32x4_t high = vmlal_high_s16(vmlal_high_s16(weights.bias[2 * i + 1].raw, a, of_a), b, of_b);
    halves[i] = Shorts(vqshrn_high_n_s32(vqshrn_n_s32(low, kFractionBits), high, kFractionBits));
  }
  const hn::Half<Tag<T>> half;
  return hn::Combine(Tag<T>(), hn::DemoteTo(half, halves[1]), hn::DemoteTo(half, halves[0]));
}

#else

struct Pairs {
  Shorts part[4];  ///< a and b take turns.
};

struct Weights {
  Shorts factors[4];
  Ints bias[4];
};

template <typename T>
HWY_INLINE Shorts load_part(const T* a, const T* b, std::size_t part) {
  const Tag<std::int16_t> tag;
#if HWY_TARGET == HWY_AVX2
  // Loading into both halves is free, and then no byte has to cross between them, which is slow.
  alignas(32) static constexpr std::int16_t kSources[] = {0, 8,  1, 9,  2, 10, 3, 11,
                                                          4, 12, 5, 13, 6, 14, 7, 15};
  const auto from_a = hn::BitCast(Tag<std::uint64_t>(), hn::LoadDup128(Tag<T>(), a + part / 2 * 16));
  const auto from_b = hn::BitCast(Tag<std::uint64_t>(), hn::LoadDup128(Tag<T>(), b + part / 2 * 16));
  const auto both = part % 2 == 0 ? hn::InterleaveLower(from_a, from_b)
                                  : hn::InterleaveUpper(Tag<std::uint64_t>(), from_a, from_b);
  const Shorts no_high_byte = hn::Set(tag, INT16_MIN);
  const Shorts bytes = hn::TableLookupBytesOr0(both, hn::Or(hn::Load(tag, kSources), no_high_byte));
  // Multiplying by one extends the sign without adding to the shuffles.
  return std::is_signed_v<T> ? Shorts{_mm256_maddubs_epi16(hn::Set(tag, 1).raw, bytes.raw)} : bytes;
#else
  const hn::Rebind<T, Tag<float>> quarter;
  const Ints from_a = hn::PromoteTo(Tag<std::int32_t>(), hn::LoadU(quarter, a + part * kLanes<float>));
  const Ints from_b = hn::PromoteTo(Tag<std::int32_t>(), hn::LoadU(quarter, b + part * kLanes<float>));
  return hn::OddEven(hn::BitCast(tag, hn::ShiftLeft<16>(from_b)), hn::BitCast(tag, from_a));
#endif
}

template <typename T>
HWY_INLINE Pairs load_pairs(const T* a, const T* b) {
  return {{load_part(a, b, 0), load_part(a, b, 1), load_part(a, b, 2), load_part(a, b, 3)}};
}

HWY_INLINE Weights load_weights(const float* mul, const float* add) {
  Weights weights{};
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < 4; ++i) {
    const std::size_t ahead = i * kLanes<float>;
    weights.factors[i] = hn::LoadU(Tag<std::int16_t>(), reinterpret_cast<const std::int16_t*>(mul + ahead));
    weights.bias[i] = hn::LoadU(Tag<std::int32_t>(), reinterpret_cast<const std::int32_t*>(add + ahead));
  }
  return weights;
}

HWY_INLINE Weights same_weights(Ints factors, Ints bias) {
  const Shorts pair = hn::BitCast(Tag<std::int16_t>(), factors);
  return {{pair, pair, pair, pair}, {bias, bias, bias, bias}};
}

template <typename T>
HWY_INLINE Vector<T> weigh(const Pairs& pairs, const Weights& weights) {
  Ints stored[4];
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < 4; ++i) {
    Ints unused{};  // On x86, the first accumulator gets both products.
    stored[i] = hn::ShiftRight<kFractionBits>(hn::ReorderWidenMulAccumulate(
        Tag<std::int32_t>(), pairs.part[i], weights.factors[i], weights.bias[i], unused));
  }
  const Tag<std::int16_t> tag;
  return sort_groups<T>(pack<T>(hn::ReorderDemote2To(tag, stored[0], stored[1]),
                                hn::ReorderDemote2To(tag, stored[2], stored[3])));
}

#endif
