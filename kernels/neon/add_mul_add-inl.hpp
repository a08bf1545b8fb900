// sum = a + b, and out = clamp(sum * mul + add), as steps of sweep().

struct Operands {
  const std::byte* a;
  const std::byte* b;
  std::byte* out;
  std::byte* sum;
  const float* mul;
  const float* add;

  HWY_INLINE explicit Operands(const Span& span)
      : a(span.a),
        b(span.b),
        out(span.out),
        sum(span.sum),
        mul(span.coefficients.mul),
        add(span.coefficients.add) {}

  [[nodiscard]] HWY_INLINE Floats mul_add(Floats values, Position at, std::size_t ahead) const {
    const float* muls = mul + at.phase;
    const float* adds = add + at.phase;
    return hn::MulAdd(values, hn::LoadU(Tag<float>(), muls + ahead), hn::LoadU(Tag<float>(), adds + ahead));
  }
};

template <typename T, bool kWithSum>
class FloatAddMulAdd {
 public:
  static constexpr std::size_t kStep = kLanes<T>;
  static constexpr std::size_t kOutputBytes = sizeof(T);
  static constexpr std::size_t kParts = Widened<T>::kParts;

  struct Result {
    hn::Vec<hn::Rebind<T, Tag<float>>> out[kParts], sum[kParts];
  };

  HWY_INLINE FloatAddMulAdd(const Span& span, const Constants& constants)
      : low_(splat(constants.low)), high_(splat(constants.high)), operands_(span) {}

  [[nodiscard]] HWY_INLINE Result compute(Position at, std::size_t ahead) const {
    const Widened<T> a = load_floats(element<T>(operands_.a, at.index) + ahead);
    const Widened<T> b = load_floats(element<T>(operands_.b, at.index) + ahead);
    Result result{};
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < kParts; ++i) {
      result.sum[i] = round_to<T>(hn::Add(a.part[i], b.part[i]));
      const Floats out = operands_.mul_add(to_floats(result.sum[i]), at, ahead + i * kLanes<float>);
      result.out[i] = round_to<T>(clamp(out, low_, high_));
    }
    return result;
  }

  template <bool kStream>
  HWY_INLINE void write(const Result& result, Position at, std::size_t ahead) const {
    store_parts<kStream>(result.out, element<T>(operands_.out, at.index) + ahead);
    if constexpr (kWithSum) store_parts<kStream>(result.sum, element<T>(operands_.sum, at.index) + ahead);
  }

 private:
  Floats low_, high_;
  Operands operands_;
};

/// Takes folded coefficients; folding.hpp has the formula.
template <typename T, bool kWithSum>
class QuantizedAddMulAdd {
 public:
  static constexpr std::size_t kStep = kLanes<T>;
  static constexpr std::size_t kOutputBytes = 1;

  struct Result {
    Vector<T> out, sum;
  };

  HWY_INLINE QuantizedAddMulAdd(const Span& span, const Constants& constants)
      : ratio_(splat(constants.b.scale / constants.a.scale)),
        sum_slope_(splat(constants.a.scale / constants.sum.scale)),
        sum_offset_(splat(static_cast<float>(sum_offset(constants) / constants.sum.scale))),
        low_(hn::Set(Tag<T>(), static_cast<T>(constants.low))),
        high_(hn::Set(Tag<T>(), static_cast<T>(constants.high))),
        out_zero_point_(constants.out.zero_point),
        sum_zero_point_(constants.sum.zero_point),
        operands_(span) {}

  [[nodiscard]] HWY_INLINE Result compute(Position at, std::size_t ahead) const {
    const Widened<T> a = load_floats(element<T>(operands_.a, at.index) + ahead);
    const Widened<T> b = load_floats(element<T>(operands_.b, at.index) + ahead);
    Widened<T> out{};
    Widened<T> sum{};
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < Widened<T>::kParts; ++i) {
      const Floats u = hn::MulAdd(b.part[i], ratio_, a.part[i]);
      out.part[i] = operands_.mul_add(u, at, ahead + i * kLanes<float>);
      sum.part[i] = hn::MulAdd(u, sum_slope_, sum_offset_);
    }
    return {hn::Clamp(quantize(out, out_zero_point_), low_, high_), quantize(sum, sum_zero_point_)};
  }

  template <bool kStream>
  HWY_INLINE void write(const Result& result, Position at, std::size_t ahead) const {
    store<kStream>(result.out, element<T>(operands_.out, at.index) + ahead);
    if constexpr (kWithSum) store<kStream>(result.sum, element<T>(operands_.sum, at.index) + ahead);
  }

 private:
  Floats ratio_, sum_slope_, sum_offset_;
  Vector<T> low_, high_;
  std::int32_t out_zero_point_, sum_zero_point_;
  Operands operands_;
};

template <bool kWithSum>
Kernel add_mul_add_kernel(Element type) {
  if (type == Element::f32) return kernel<FloatAddMulAdd<float, kWithSum>>();
  if (type == Element::f16) return kernel<FloatAddMulAdd<Half, kWithSum>>();
  if (type == Element::u8) return kernel<QuantizedAddMulAdd<std::uint8_t, kWithSum>>(/*folded=*/true);
  return kernel<QuantizedAddMulAdd<std::int8_t, kWithSum>>(/*folded=*/true);
}
