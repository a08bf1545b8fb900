// The one loop that every vector kernel runs. An operation `Op` describes one step of it:
//   Op::kStep, Op::kOutputBytes    the elements in a step, and the size of one in the outputs
//   Op(span, constants)            keeps what it needs by value, so that it stays in registers
//   op.compute(at, ahead)          reads the step that starts `ahead` elements after a position
//   op.write<kStream>(result, at, ahead)
// `ahead` is a constant, which stays apart so that it can become part of the instructions.

// Shorter spans gain nothing from aligned stores, and lose by streaming.
constexpr std::size_t kLongSpanBytes = 1024;

struct Position {
  std::size_t index;
  std::size_t phase;

  HWY_INLINE void advance(std::size_t count, std::size_t period) {
    index += count;
    phase += count;
    if (phase >= period) phase -= period;
  }
};

template <typename Op, std::size_t kUnroll, bool kStream>
HWY_INLINE void take_turn(const Op& op, Position at) {
  typename Op::Result results[kUnroll]{};
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < kUnroll; ++i) results[i] = op.compute(at, i * Op::kStep);
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < kUnroll; ++i) op.template write<kStream>(results[i], at, i * Op::kStep);
}

/// Takes kUnroll steps at a time for as long as they fit the span. The inner loop ends with the period.
template <typename Op, std::size_t kUnroll, bool kStream>
HWY_NOINLINE Position take_steps(const Span& span, const Constants& constants, Position at) {
  constexpr std::size_t kTurn = kUnroll * Op::kStep;
  const Op op(span, constants);
  const std::size_t period = span.coefficients.period;
  const std::size_t end = span.count - (span.count - at.index) % kTurn;
  while (at.index != end) {
    const std::size_t turns = std::min(end - at.index, period - at.phase + kTurn - 1) / kTurn;
    for (std::size_t turn = 0; turn < turns; ++turn) {
      take_turn<Op, kUnroll, kStream>(op, {at.index + turn * kTurn, at.phase + turn * kTurn});
    }
    at.advance(turns * kTurn, period);
  }
  return at;
}

template <typename Op, bool kStream>
HWY_INLINE void take_all_steps(const Span& span, const Constants& constants, Position at) {
  if (constants.unroll == 4) at = take_steps<Op, 4, kStream>(span, constants, at);
  if (constants.unroll == 2) at = take_steps<Op, 2, kStream>(span, constants, at);
  if (span.count - at.index >= Op::kStep) take_steps<Op, 1, kStream>(span, constants, at);
}

/// How many bytes lie between an address and the next aligned vector.
HWY_INLINE std::size_t bytes_to_alignment(const std::byte* address) {
  return (0 - reinterpret_cast<std::uintptr_t>(address)) % kLanes<std::uint8_t>;
}

/// The ragged ends are whole steps that overlap the middle. They are computed before anything is written,
/// which keeps the overlap right in place.
template <typename Op>
void sweep(const Span& span, const Constants& constants) {
  const Op op(span, constants);
  const std::size_t phase = span.coefficients.phase;
  const std::size_t period = span.coefficients.period;
  const std::size_t gap = bytes_to_alignment(span.out);
  const bool aligns = span.count * Op::kOutputBytes >= kLongSpanBytes && gap % Op::kOutputBytes == 0;
  const Position first{0, phase};
  const Position last{span.count - Op::kStep, (phase + span.count - Op::kStep) % period};
  Position start = first;
  if (aligns) start.advance(gap / Op::kOutputBytes, period);
  const bool has_head = start.index != 0;
  const bool has_tail = (span.count - start.index) % Op::kStep != 0;
  typename Op::Result head{};
  typename Op::Result tail{};
  if (has_head) head = op.compute(first, 0);
  if (has_tail) tail = op.compute(last, 0);

  if (kHasStreaming && span.stream && aligns &&
      (span.sum == nullptr || bytes_to_alignment(span.sum) == gap)) {
    take_all_steps<Op, kHasStreaming>(span, constants, start);
  } else {
    take_all_steps<Op, false>(span, constants, start);
  }
  if (has_head) op.template write<false>(head, first, 0);
  if (has_tail) op.template write<false>(tail, last, 0);
}

template <typename Op>
Kernel kernel(bool folded = false) {
  static_assert(Op::kStep <= kMaxLanes);
  return {sweep<Op>, Op::kStep, folded};
}
