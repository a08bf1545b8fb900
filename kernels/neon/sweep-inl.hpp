// The one loop that every vector kernel runs. An operation `Op` describes one step of it:
//   Op::kStep, Op::kOutputBytes    the elements in a step, and the size of one in the outputs
//   Op::kInputs, Op::kOutputs      1 or 2 of each; a step reads one vector from each input
//   Op(span, constants)            keeps what it needs by value, so that it stays in registers
//   op.compute(at, ahead)          gives the Op::Result of the step that starts `ahead` elements after a
//   position
// `ahead` is a constant, which stays apart so that it can become part of the instructions.

// Shorter spans gain nothing from aligned stores, and lose by streaming.
constexpr std::size_t kLongSpanBytes = 1024;
constexpr std::size_t kLineBytes = 64;
constexpr std::size_t kPrefetchBytes = 2048;

struct Position {
  std::size_t index;
  std::size_t phase;

  HWY_INLINE void advance(std::size_t count, std::size_t period) {
    index += count;
    phase += count;
    if (phase >= period) phase -= period;
  }
};

/// What a step writes to each output. Only the first Op::kOutputs count.
template <typename V, std::size_t kCount = 1>
struct Vectors {
  using Bytes = hn::Repartition<std::uint8_t, hn::DFromV<V>>;
  static constexpr std::size_t kParts = kCount;
  V of_output[2][kCount];
};

using Inputs = std::array<const std::byte*, 2>;
using Outputs = std::array<std::byte*, 2>;

/// The slower loops would keep two lines half written for so long that streaming both is a loss.
template <typename Op>
constexpr bool kStreamsSum = Op::kOutputs == 2 && Op::kOutputBytes == sizeof(float);

/// One output after the other, since streaming stores are slow unless they fill a cache line in one go.
template <typename Op, bool kStream, std::size_t kSteps>
HWY_INLINE void write(const typename Op::Result (&results)[kSteps], const Outputs& outputs,
                      std::size_t index) {
  constexpr std::size_t kParts = Op::Result::kParts;
  constexpr typename Op::Result::Bytes tag;
  HWY_UNROLL(2)
  for (std::size_t output = 0; output < Op::kOutputs; ++output) {
    auto* const start = reinterpret_cast<std::uint8_t*>(outputs[output]) + index * Op::kOutputBytes;
    HWY_UNROLL(16)
    for (std::size_t i = 0; i < kSteps * kParts; ++i) {
      const auto bytes = hn::BitCast(tag, results[i / kParts].of_output[output][i % kParts]);
      if (kStream && (output == 0 || kStreamsSum<Op>)) {
        hn::Stream(bytes, tag, start + i * hn::MaxLanes(tag));
      } else {
        hn::StoreU(bytes, tag, start + i * hn::MaxLanes(tag));
      }
    }
  }
}

/// For data that comes from memory. A prefetch past the end of a buffer is ignored.
template <typename Op, std::size_t kSteps>
HWY_INLINE void prefetch(const Inputs& inputs, std::size_t index) {
  constexpr std::size_t kVectorBytes = kLanes<std::uint8_t>;
  HWY_UNROLL(4)
  for (std::size_t line = 0; line < kSteps * kVectorBytes; line += kLineBytes) {
    const std::size_t offset = index * (kVectorBytes / Op::kStep) + kPrefetchBytes + line;
    hwy::Prefetch(inputs[0] + offset);
    if constexpr (Op::kInputs == 2) hwy::Prefetch(inputs[1] + offset);
  }
}

template <typename Op, std::size_t kUnroll, bool kStream>
HWY_INLINE void take_turn(const Op& op, const Outputs& outputs, Position at) {
  typename Op::Result results[kUnroll]{};
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < kUnroll; ++i) results[i] = op.compute(at, i * Op::kStep);
  write<Op, kStream>(results, outputs, at.index);
}

/// Takes kUnroll steps at a time for as long as they fit the span. The inner loop ends with the period.
template <typename Op, std::size_t kUnroll, bool kStream>
HWY_NOINLINE Position take_steps(const Span& span, const Constants& constants, Position at) {
  constexpr std::size_t kTurn = kUnroll * Op::kStep;
  const Op op(span, constants);
  const Inputs inputs{span.a, span.b};
  const Outputs outputs{span.out, span.sum};
  const std::size_t period = span.coefficients.period;
  const std::size_t end = span.count - (span.count - at.index) % kTurn;
  while (at.index != end) {
    const std::size_t turns = std::min(end - at.index, period - at.phase + kTurn - 1) / kTurn;
    for (std::size_t turn = 0; turn < turns; ++turn) {
      if constexpr (kStream) prefetch<Op, kUnroll>(inputs, at.index + turn * kTurn);
      take_turn<Op, kUnroll, kStream>(op, outputs, {at.index + turn * kTurn, at.phase + turn * kTurn});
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
  const typename Op::Result tail[] = {op.compute(last, 0)};
  const typename Op::Result head[] = {has_head ? op.compute(first, 0) : tail[0]};

  if (kHasStreaming && span.stream && aligns && (!kStreamsSum<Op> || bytes_to_alignment(span.sum) == gap)) {
    take_all_steps<Op, kHasStreaming>(span, constants, start);
  } else {
    take_all_steps<Op, false>(span, constants, start);
  }
  if (has_head) write<Op, false>(head, {span.out, span.sum}, first.index);
  if (has_tail) write<Op, false>(tail, {span.out, span.sum}, last.index);
}

template <typename Op>
Kernel kernel(Fold fold = nullptr) {
  static_assert(Op::kStep <= kMaxLanes);
  return {sweep<Op>, Op::kStep, fold};
}
