// sum = a + b, and out = clamp(sum * mul + add), as steps of sweep().

/// What the three forms share.
template <typename T, bool kWithSum>
class AddMulAdd {
 public:
  static constexpr std::size_t kStep = kLanes<T>;
  static constexpr std::size_t kOutputBytes = sizeof(T);
  static constexpr std::size_t kInputs = 2;
  static constexpr std::size_t kOutputs = kWithSum ? 2 : 1;

 protected:
  struct Operands {
    const T* a;
    const T* b;
    const float* mul;
    const float* add;

    [[nodiscard]] HWY_INLINE Floats mul_add(Floats values, std::size_t part) const {
      const std::size_t ahead = part * kLanes<float>;
      return hn::MulAdd(values, hn::LoadU(Tag<float>(), mul + ahead), hn::LoadU(Tag<float>(), add + ahead));
    }
  };

  HWY_INLINE explicit AddMulAdd(const Span& span)
      : first_{element<T>(span.a, 0), element<T>(span.b, 0), span.coefficients.mul, span.coefficients.add} {}

  [[nodiscard]] HWY_INLINE Operands operands(Position at, std::size_t ahead) const {
    return {first_.a + at.index + ahead, first_.b + at.index + ahead, first_.mul + at.phase + ahead,
            first_.add + at.phase + ahead};
  }

 private:
  Operands first_;
};

template <typename T, bool kWithSum>
class FloatAddMulAdd : public AddMulAdd<T, kWithSum> {
 public:
  using Result = Vectors<hn::Vec<hn::Rebind<T, Tag<float>>>, Widened<T>::kParts>;

  HWY_INLINE FloatAddMulAdd(const Span& span, const Constants& constants)
      : AddMulAdd<T, kWithSum>(span), low_(splat(constants.low)), high_(splat(constants.high)) {}

  [[nodiscard]] HWY_INLINE Result compute(Position at, std::size_t ahead) const {
    const auto operands = this->operands(at, ahead);
    const Widened<T> a = load_floats(operands.a);
    const Widened<T> b = load_floats(operands.b);
    Result result{};
    auto& [out, sum] = result.of_output;
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < Result::kParts; ++i) {
      sum[i] = round_to<T>(hn::Add(a.part[i], b.part[i]));
      out[i] = round_to<T>(clamp(operands.mul_add(to_floats(sum[i]), i), low_, high_));
    }
    return result;
  }

 private:
  Floats low_, high_;
};

template <typename T, bool kWithSum>
class QuantizedAddMulAdd : public AddMulAdd<T, kWithSum> {
 public:
  using Result = Vectors<Vector<T>>;

 protected:
  HWY_INLINE QuantizedAddMulAdd(const Span& span, const Constants& constants)
      : AddMulAdd<T, kWithSum>(span),
        low_(hn::Set(Tag<T>(), static_cast<T>(constants.low))),
        high_(hn::Set(Tag<T>(), static_cast<T>(constants.high))) {}

  [[nodiscard]] HWY_INLINE Result activated(Vector<T> out, Vector<T> sum) const {
    return {{{hn::Clamp(out, low_, high_)}, {sum}}};
  }

 private:
  Vector<T> low_, high_;
};

/// The floating-point form of folding.hpp.
template <typename T, bool kWithSum>
class FoldedAddMulAdd : public QuantizedAddMulAdd<T, kWithSum> {
 public:
  static void fold(const Constants& constants, float* mul, float* add, std::size_t count) {
    const Floats slope = splat(constants.a.scale / constants.out.scale);
    const Floats offset = splat(static_cast<float>(real_sum(constants, 0)));
    const Floats inverse = splat(1 / constants.out.scale);
    const Tag<float> tag;
    for (std::size_t i = 0; i < count; i += kLanes<float>) {
      const Floats muls = hn::LoadU(tag, mul + i);
      hn::StoreU(hn::Mul(hn::MulAdd(muls, offset, hn::LoadU(tag, add + i)), inverse), tag, add + i);
      hn::StoreU(hn::Mul(muls, slope), tag, mul + i);
    }
  }

  HWY_INLINE FoldedAddMulAdd(const Span& span, const Constants& constants)
      : QuantizedAddMulAdd<T, kWithSum>(span, constants),
        ratio_(splat(constants.b.scale / constants.a.scale)),
        sum_slope_(splat(constants.a.scale / constants.sum.scale)),
        sum_offset_(splat(static_cast<float>(real_sum(constants, 0) / constants.sum.scale))),
        out_zero_point_(constants.out.zero_point),
        sum_zero_point_(constants.sum.zero_point) {}

  [[nodiscard]] HWY_INLINE auto compute(Position at, std::size_t ahead) const {
    const auto operands = this->operands(at, ahead);
    const Widened<T> a = load_floats(operands.a);
    const Widened<T> b = load_floats(operands.b);
    Widened<T> out{};
    Widened<T> sum{};
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < Widened<T>::kParts; ++i) {
      const Floats u = hn::MulAdd(b.part[i], ratio_, a.part[i]);
      out.part[i] = operands.mul_add(u, i);
      sum.part[i] = hn::MulAdd(u, sum_slope_, sum_offset_);
    }
    return this->activated(quantize(out, out_zero_point_), quantize(sum, sum_zero_point_));
  }

 private:
  Floats ratio_, sum_slope_, sum_offset_;
  std::int32_t out_zero_point_, sum_zero_point_;
};

/// Turns real coefficients into the weights and the bias of one output.
template <typename T>
class FixedPointFolder {
 public:
  struct Folded {
    Ints factors, bias;
  };

  HWY_INLINE FixedPointFolder(const Constants& constants, const Quantization& output)
      : units_(splat(kOne / output.scale)),
        of_a_(hn::Mul(splat(constants.a.scale), units_)),
        of_b_(hn::Mul(splat(constants.b.scale), units_)),
        middle_sum_(splat(static_cast<float>(real_sum(constants, kMiddle)))),
        offset_(splat((static_cast<float>(output.zero_point) + 0.5F) * kOne)) {}

  HWY_INLINE Folded operator()(Floats mul, Floats add) const {
    const Ints a = hn::NearestInt(hn::Mul(mul, of_a_));
    const Ints b = hn::NearestInt(hn::Mul(mul, of_b_));
    // The bias makes up for the weights' rounding at the middle of the inputs' range, which halves the error.
    const Floats at_middle = hn::MulAdd(hn::MulAdd(mul, middle_sum_, add), units_, offset_);
    const Floats bias = hn::NegMulAdd(hn::ConvertTo(Tag<float>(), hn::Add(a, b)), splat(kMiddle), at_middle);
    const Tag<std::int16_t> tag;
    const Shorts factors = hn::OddEven(hn::BitCast(tag, hn::ShiftLeft<16>(b)), hn::BitCast(tag, a));
    return {hn::BitCast(Tag<std::int32_t>(), factors), hn::NearestInt(bias)};
  }

 private:
  static constexpr float kOne = 1 << kFractionBits;
  static constexpr float kMiddle = std::is_signed_v<T> ? -0.5F : 127.5F;

  Floats units_, of_a_, of_b_, middle_sum_, offset_;
};

/// The fixed-point form of folding.hpp.
template <typename T, bool kWithSum>
class FixedPointAddMulAdd : public QuantizedAddMulAdd<T, kWithSum> {
 public:
  static void fold(const Constants& constants, float* mul, float* add, std::size_t count) {
    const FixedPointFolder<T> folder(constants, constants.out);
    const Tag<float> tag;
    for (std::size_t i = 0; i < count; i += kLanes<float>) {
      const auto folded = folder(hn::LoadU(tag, mul + i), hn::LoadU(tag, add + i));
      hn::StoreU(hn::BitCast(tag, folded.factors), tag, mul + i);
      hn::StoreU(hn::BitCast(tag, folded.bias), tag, add + i);
    }
  }

  HWY_INLINE FixedPointAddMulAdd(const Span& span, const Constants& constants)
      : QuantizedAddMulAdd<T, kWithSum>(span, constants),
        sum_(FixedPointFolder<T>(constants, constants.sum)(splat(1), splat(0))) {}

  [[nodiscard]] HWY_INLINE auto compute(Position at, std::size_t ahead) const {
    const auto operands = this->operands(at, ahead);
    const Pairs pairs = load_pairs(operands.a, operands.b);
    return this->activated(weigh<T>(pairs, load_weights(operands.mul, operands.add)),
                           weigh<T>(pairs, same_weights(sum_.factors, sum_.bias)));
  }

 private:
  typename FixedPointFolder<T>::Folded sum_;
};

template <template <typename, bool> class Form, bool kWithSum>
Kernel quantized_kernel(Element type) {
  using Unsigned = Form<std::uint8_t, kWithSum>;
  using Signed = Form<std::int8_t, kWithSum>;
  return type == Element::u8 ? kernel<Unsigned>(Unsigned::fold) : kernel<Signed>(Signed::fold);
}

template <bool kWithSum>
Kernel add_mul_add_kernel(Element type, Arithmetic arithmetic) {
  if (type == Element::f32) return kernel<FloatAddMulAdd<float, kWithSum>>();
  if (type == Element::f16) return kernel<FloatAddMulAdd<Half, kWithSum>>();
  return arithmetic == Arithmetic::fixed_point ? quantized_kernel<FixedPointAddMulAdd, kWithSum>(type)
                                               : quantized_kernel<FoldedAddMulAdd, kWithSum>(type);
}
