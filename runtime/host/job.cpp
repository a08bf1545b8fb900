#include "runtime/host/job.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "kernels/neon/folding.hpp"
#include "runtime/operators/activation.hpp"

namespace acl_tune::host {
namespace {

bool is_add_mul_add(const Call& call) { return call.op == "add_mul_add"; }
bool has_sum(const Call& call) { return call.outputs.size() > 1; }
bool is_quantized(const Call& call) { return info(call.inputs[0].dtype).is_quantized; }

simd::Constants constants_of(const Call& call, int unroll) {
  simd::Constants constants{.a = quantization_of(call.inputs[0]), .unroll = unroll};
  if (!is_add_mul_add(call)) return constants;
  constants.b = quantization_of(call.inputs[1]);
  constants.out = quantization_of(call.outputs[0]);
  if (has_sum(call)) constants.sum = quantization_of(call.outputs[1]);
  const Bounds bounds = clamp_bounds(activation_of(call)).value();
  constants.low = bounds.lower;
  constants.high = bounds.upper;
  if (is_quantized(call)) {
    const StoredBounds stored = quantize_bounds(bounds, call.outputs[0]);
    constants.low = static_cast<float>(stored.lowest);
    constants.high = static_cast<float>(stored.highest);
  }
  return constants;
}

Views views_of(const Call& call) {
  Views views{View(call.inputs[0]), std::nullopt, View(call.outputs[0])};
  if (is_add_mul_add(call)) views[kB].emplace(call.inputs[1]);
  if (has_sum(call)) views[kSum].emplace(call.outputs[1]);
  return views;
}

double largest_scale(const Tensor& tensor) {
  return tensor.scales.empty() ? tensor.scale.value_or(1) : std::ranges::max(tensor.scales);
}

/// The largest magnitude that a quantised tensor can hold.
double largest_value(const Tensor& tensor) {
  return largest_scale(tensor) * static_cast<double>(std::max(highest(tensor.dtype) - tensor.zero_point,
                                                              tensor.zero_point - lowest(tensor.dtype)));
}

/// Empty if only the plain loop is accurate enough.
std::optional<simd::Arithmetic> arithmetic_of(const Call& call) {
  if (!is_add_mul_add(call) || !is_quantized(call)) return simd::Arithmetic::floating_point;
  const Tensor& mul = call.inputs[2];
  return simd::choose_arithmetic(constants_of(call, 1), has_sum(call),
                                 {largest_value(mul), largest_value(call.inputs[3]), largest_scale(mul)});
}

simd::Kernel kernel_of(const Call& call, simd::Target target) {
  using simd::Function;
  Function function = call.op == "dequantize" ? Function::dequantize : Function::copy;
  if (is_add_mul_add(call)) function = has_sum(call) ? Function::add_mul_add_with_sum : Function::add_mul_add;
  return simd::find_kernel(target, function, element_of(call.inputs[0].dtype),
                           arithmetic_of(call).value_or(simd::Arithmetic::floating_point));
}

}  // namespace

bool suits_vectors(const Call& call) { return arithmetic_of(call).has_value(); }

/// What the threads of one run share.
struct Job::Run {
  const Job& job;
  Buffers buffers;
  std::array<std::byte*, 2> coefficients;
  std::byte* workspace;
  std::int64_t block;
  std::int64_t first_unclaimed;  ///< Each thread starts with the block of its own number.
  std::atomic<std::int64_t> claimed = 0;

  /// Returns the first element of a block that no other thread has.
  std::int64_t claim() {
    if (first_unclaimed >= job.elements_) return job.elements_;
    return first_unclaimed + claimed.fetch_add(block, std::memory_order_relaxed);
  }
};

Job::Job(const Call& call, const Tuning& tuning)
    : tuning_(tuning),
      pass_(kernel_of(call, tuning.target), constants_of(call, tuning.unroll), views_of(call), tuning.stream),
      elements_(element_count(call.outputs[0].shape)) {
  if (!is_add_mul_add(call)) return;
  coefficients_.emplace(call, tuning.target, pass_);
  uses_workspace_ = is_quantized(call);
}

std::int64_t Job::workspace_bytes() const {
  return uses_workspace_ ? tuning_.threads * static_cast<std::int64_t>(coefficients_->table_bytes()) : 0;
}

void Job::operator()(std::span<void* const> tensors, void* workspace, const Scheduler& scheduler) const {
  const auto tensor = [&](std::size_t i) {
    return i < tensors.size() ? static_cast<std::byte*>(tensors[i]) : nullptr;
  };
  const auto available = static_cast<std::int64_t>(scheduler.parallel_for ? scheduler.threads : 1);
  const std::int64_t threads = std::clamp<std::int64_t>(available, 1, tuning_.threads);
  const std::int64_t share = round_up(ceil_div(elements_, threads), simd::kMaxLanes);
  const std::int64_t block = threads > 1 && tuning_.block > 0 ? std::min(tuning_.block, share) : share;
  const Buffers buffers = coefficients_ ? Buffers{tensor(0), tensor(1), tensor(4), tensor(5)}
                                        : Buffers{tensor(0), nullptr, tensor(1)};
  Run run{*this, buffers, {tensor(2), tensor(3)}, static_cast<std::byte*>(workspace), block, threads * block};
  if (threads == 1) return work(run, 0);
  const Scheduler::Task task = [](void* argument, std::size_t thread) {
    Run& shared = *static_cast<Run*>(argument);
    shared.job.work(shared, thread);
  };
  scheduler.parallel_for(task, &run, static_cast<std::size_t>(threads));
}

void Job::work(Run& run, std::size_t thread) const {
  float local_table[CoefficientLayout::kMaxTableBytes / sizeof(float)];
  std::optional<CoefficientTable> table;
  if (coefficients_) {
    void* memory = local_table;
    if (uses_workspace_) memory = run.workspace + thread * coefficients_->table_bytes();
    const View& out = pass_.view(kOut);
    const auto address = reinterpret_cast<std::uintptr_t>(run.buffers[kOut] + out.byte_offset(0));
    table.emplace(*coefficients_, run.coefficients, memory,
                  address / static_cast<std::size_t>(out.element_bytes()));
  }
  for (auto first = static_cast<std::int64_t>(thread) * run.block; first < elements_; first = run.claim()) {
    for (const std::int64_t end = std::min(first + run.block, elements_); first < end;) {
      const auto [coefficients, count] =
          table ? table->cover(first, end - first) : CoefficientTable::Cover{{}, end - first};
      pass_.run(run.buffers, first, count, coefficients);
      first += count;
    }
  }
  if (tuning_.stream) simd::finish_streaming();
}

}  // namespace acl_tune::host
