// out = scale * (a - zero point), rounded once to F32, as steps of sweep(). It also widens F16 coefficients.

template <typename T>
class Dequantize {
 public:
  static constexpr std::size_t kStep = kLanes<T>;
  static constexpr std::size_t kOutputBytes = sizeof(float);
  static constexpr std::size_t kInputs = 1;
  static constexpr std::size_t kOutputs = 1;
  static constexpr std::size_t kParts = Widened<T>::kParts;
  using Result = Vectors<Floats, kParts>;

  HWY_INLINE Dequantize(const Span& span, const Constants& constants)
      : scale_(splat(constants.a.scale)),
        zero_point_(splat(static_cast<float>(constants.a.zero_point))),
        a_(span.a) {}

  [[nodiscard]] HWY_INLINE Result compute(Position at, std::size_t ahead) const {
    const Widened<T> stored = load_floats(element<T>(a_, at.index) + ahead);
    Result result{};
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < kParts; ++i) {
      result.of_output[0][i] = hn::Mul(hn::Sub(stored.part[i], zero_point_), scale_);
    }
    return result;
  }

 private:
  Floats scale_, zero_point_;
  const std::byte* a_;
};

inline Kernel dequantize_kernel(Element type) {
  if (type == Element::f16) return kernel<Dequantize<Half>>();
  if (type == Element::u8) return kernel<Dequantize<std::uint8_t>>();
  if (type == Element::s8) return kernel<Dequantize<std::int8_t>>();
  return kernel<Dequantize<std::int16_t>>();
}
