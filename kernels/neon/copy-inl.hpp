// out = a, in bytes, as steps of sweep(): the yardstick for the other kernels.

class Copy {
 public:
  static constexpr std::size_t kStep = kLanes<std::uint8_t>;
  static constexpr std::size_t kOutputBytes = 1;
  static constexpr std::size_t kInputs = 1;
  static constexpr std::size_t kOutputs = 1;
  using Result = Vectors<Vector<std::uint8_t>>;

  HWY_INLINE Copy(const Span& span, const Constants& /*constants*/) : a_(span.a) {}

  [[nodiscard]] HWY_INLINE Result compute(Position at, std::size_t ahead) const {
    return {{{hn::LoadU(Tag<std::uint8_t>(), element<std::uint8_t>(a_, at.index) + ahead)}}};
  }

 private:
  const std::byte* a_;
};
