#include "runtime/host/problem.hpp"

#include <algorithm>
#include <bit>

#include "runtime/core/error.hpp"
#include "runtime/core/operation.hpp"
#include "runtime/core/text.hpp"
#include "runtime/host/job.hpp"

namespace acl_tune {
namespace {

using host::Tuning;
using simd::Target;

// Handing work to a thread takes about a microsecond, which is what it takes to move this much.
constexpr std::int64_t kBytesPerThread = 128 << 10;
constexpr std::int64_t kFewestBytesPerThread = 16 << 10;
constexpr std::int64_t kAssumedCacheBytes = 4 << 20;
// Blocks keep fast and slow cores equally busy, but cost time where all cores are alike.
constexpr std::array<std::int64_t, 4> kBlocks = {0, 1 << 16, 1 << 19, 1 << 22};

Choice to_choice(const Tuning& tuning) {
  return Choice()
      .set("target", name(tuning.target))
      .set("unroll", tuning.unroll)
      .set("threads", tuning.threads)
      .set("block", tuning.block)
      .set("stream", tuning.stream ? 1 : 0);
}

std::vector<std::int64_t> thread_counts(std::int64_t most) {
  std::vector<std::int64_t> counts;
  for (std::int64_t count = 1; count < most;) {  // 1, 2, 3, 4, 6, 8, 12, ...
    counts.push_back(count);
    count += static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(count)) + 1) / 2;
  }
  counts.push_back(most);
  return counts;
}

ProblemKey key_of(const Call& call) {
  ProblemKey key{.signature = call.op};
  std::vector<std::string> pattern;
  const auto describe = [&](const Tensor& tensor, const std::string& label) {
    key.signature += fmt::format(" {}", info(tensor.dtype).name);
    const host::View view(tensor);
    if (!view.is_dense()) pattern.push_back(fmt::format("{}:runs={}", label, view.run_length()));
    if (tensor.alias) pattern.push_back(label + ":in_place");
  };
  for (std::size_t i = 0; i < call.inputs.size(); ++i) describe(call.inputs[i], fmt::format("in{}", i));
  for (std::size_t i = 0; i < call.outputs.size(); ++i) describe(call.outputs[i], fmt::format("out{}", i));
  if (!host::suits_vectors(call)) pattern.emplace_back("extreme_scales");
  key.pattern = pattern.empty() ? "dense" : join(pattern, " ");
  key.extents = {element_count(call.outputs[0].shape)};
  if (call.inputs.size() > 1) {
    const std::int64_t channels = call.inputs[0].shape.back();
    key.extents = {key.extents[0] / channels, channels};
  }
  return key;
}

class HostProblem final : public Problem {
 public:
  explicit HostProblem(const Call& call)
      : call_(call),
        family_(make_family("host_" + call.op, "", simd::kRevision)),
        targets_(host::suits_vectors(call) ? simd::available_targets() : std::vector{Target::plain}),
        elements_(element_count(call.outputs[0].shape)),
        bytes_(bytes_moved(call)) {
    key_ = key_of(call);
  }

  [[nodiscard]] std::string version() const override { return family_->version; }

  [[nodiscard]] Choice default_choice(const Limits& limits) const override {
    const bool exceeds_cache = bytes_ > cache_bytes(limits);
    // In place, the lines to be written are in the cache already.
    const bool in_place =
        std::ranges::any_of(call_.outputs, [](const Tensor& out) { return out.alias.has_value(); });
    Tuning tuning{targets_.back(), default_unroll(), bytes_ / kBytesPerThread};
    tuning.stream = exceeds_cache && !in_place && can_stream(tuning.target);
    if (call_.op == "copy" && !tuning.stream) tuning.target = Target::plain;  // That is, the C library's.
    return to_choice(fitted(tuning, limits));
  }

  /// One thread, which also needs the least workspace.
  [[nodiscard]] Choice generic_choice(const Limits& limits) const override {
    return to_choice(fitted({targets_.back(), default_unroll()}, limits));
  }

  /// Target, unrolling and a limit on threads carry over; the rest follows this size. A winner
  /// with the plain loop may have had no other target.
  [[nodiscard]] Choice adapt(const Choice& choice, const Limits& limits) const override {
    const std::optional<Tuning> tuning = parse(choice);
    Choice adapted = default_choice(limits);
    if (!tuning || tuning->target == Target::plain) return adapted;
    Tuning result = *parse(adapted);
    result.target = tuning->target;
    result.unroll = tuning->unroll;
    if (tuning->threads > 1) result.threads = std::min(result.threads, tuning->threads);
    return to_choice(fitted(result, limits));
  }

  [[nodiscard]] bool worth_trying(const Choice& choice, const Limits& limits,
                                  Breadth breadth) const override {
    const std::optional<Tuning> tuning = parse(choice);
    if (!tuning || to_choice(fitted(*tuning, limits)) != choice) return false;
    if (breadth == Breadth::all) return true;
    if (tuning->stream && bytes_ < cache_bytes(limits) / 4) return false;
    return tuning->target != Target::plain || targets_.size() == 1 || call_.op == "copy";
  }

  [[nodiscard]] std::optional<Variant> variant(const Choice& /*choice*/) const override {
    return Variant{family_};
  }

 protected:
  [[nodiscard]] std::vector<Axis> axes(const Limits& limits) const override {
    Axis targets{"target"};
    for (const Target target : targets_) targets.values.emplace_back(name(target));
    return {targets, numeric_axis("unroll", {simd::kUnrolls.begin(), simd::kUnrolls.end()}),
            numeric_axis("threads", thread_counts(most_threads(limits))),
            numeric_axis("block", {kBlocks.begin(), kBlocks.end()}), numeric_axis("stream", {0, 1})};
  }

  [[nodiscard]] std::optional<Plan> make_plan(const Choice& choice, const Limits& limits) const override {
    const std::optional<Tuning> tuning = parse(choice);
    if (!tuning || tuning->threads > limits.compute_units) return std::nullopt;
    host::Job job(call_, *tuning);
    const std::int64_t workspace_bytes = job.workspace_bytes();
    return Plan{.variant = {family_}, .workspace_bytes = workspace_bytes, .host_task = std::move(job)};
  }

 private:
  static std::int64_t cache_bytes(const Limits& limits) {
    return limits.cache_bytes > 0 ? limits.cache_bytes : kAssumedCacheBytes;
  }

  /// Four steps with two quantised outputs do not fit the registers.
  [[nodiscard]] int default_unroll() const {
    return call_.outputs.size() > 1 && info(call_.outputs[0].dtype).is_quantized ? 2 : 4;
  }

  [[nodiscard]] std::int64_t most_threads(const Limits& limits) const {
    return std::max<std::int64_t>(std::min(bytes_ / kFewestBytesPerThread, limits.compute_units), 1);
  }

  /// Empty unless this processor can run the choice.
  [[nodiscard]] std::optional<Tuning> parse(const Choice& choice) const {
    const auto target = std::ranges::find(targets_, choice.word("target"), simd::name);
    const auto* const unroll = std::ranges::find(simd::kUnrolls, choice.number("unroll"));
    const std::int64_t threads = choice.number("threads");
    const std::int64_t block = choice.number("block", -1);
    const std::int64_t stream = choice.number("stream", -1);
    if (target == targets_.end() || unroll == simd::kUnrolls.end()) return std::nullopt;
    if (threads < 1 || block < 0 || stream < 0 || stream > 1) return std::nullopt;
    return Tuning{*target, *unroll, threads, block, stream == 1};
  }

  /// Within the limits, and with one spelling for settings that make no difference.
  [[nodiscard]] Tuning fitted(Tuning tuning, const Limits& limits) const {
    const std::vector<std::int64_t> counts = thread_counts(most_threads(limits));
    tuning.threads = *(std::ranges::upper_bound(counts, std::max<std::int64_t>(tuning.threads, 1)) - 1);
    if (tuning.target == Target::plain) tuning.unroll = 1;
    if (tuning.threads == 1 || tuning.block >= elements_ / tuning.threads) tuning.block = 0;
    tuning.stream = tuning.stream && can_stream(tuning.target);
    return tuning;
  }

  Call call_;
  std::shared_ptr<const Family> family_;
  std::vector<Target> targets_;
  std::int64_t elements_;
  std::int64_t bytes_;
};

}  // namespace

std::unique_ptr<Problem> host_problem(const Call& completed) {
  if (completed.op != "add_mul_add" && completed.op != "dequantize" && completed.op != "copy") {
    fail(Code::unsupported, "{}: needs an OpenCL device; the host's operators are add_mul_add and dequantize",
         completed.op);
  }
  return std::make_unique<HostProblem>(completed);
}

}  // namespace acl_tune
