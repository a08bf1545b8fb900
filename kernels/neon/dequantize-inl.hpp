// out = scale * (a - zero point), rounded once to F32, as steps of sweep(). It also widens F16 coefficients.

template <typename T>
class Dequantize {
 public:
  static constexpr std::size_t kStep = kLanes<T>;
  static constexpr std::size_t kOutputBytes = sizeof(float);
  using Result = Widened<T>;

  HWY_INLINE Dequantize(const Span& span, const Constants& constants)
      : scale_(splat(constants.a.scale)),
        zero_point_(splat(static_cast<float>(constants.a.zero_point))),
        a_(span.a),
        out_(span.out) {}

  [[nodiscard]] HWY_INLINE Result compute(Position at, std::size_t ahead) const {
    Result result = load_floats(element<T>(a_, at.index) + ahead);
    HWY_UNROLL(4)
    for (Floats& part : result.part) part = hn::Mul(hn::Sub(part, zero_point_), scale_);
    return result;
  }

  template <bool kStream>
  HWY_INLINE void write(const Result& result, Position at, std::size_t ahead) const {
    store_parts<kStream>(result.part, element<float>(out_, at.index) + ahead);
  }

 private:
  Floats scale_, zero_point_;
  const std::byte* a_;
  std::byte* out_;
};

inline Kernel dequantize_kernel(Element type) {
  if (type == Element::f16) return kernel<Dequantize<Half>>();
  if (type == Element::u8) return kernel<Dequantize<std::uint8_t>>();
  if (type == Element::s8) return kernel<Dequantize<std::int8_t>>();
  return kernel<Dequantize<std::int16_t>>();
}
