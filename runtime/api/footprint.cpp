#include "runtime/api/footprint.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace acl_tune {
namespace {

using Step = Footprint::Step;

constexpr std::int64_t kMaxTries = 1 << 20;

// Whether a sum of the steps, which are in falling order, lies in [target - slack, target].
bool reaches(std::span<const Step> steps, std::int64_t target, std::int64_t slack, std::int64_t& tries) {
  if (steps.empty()) return target >= 0 && target <= slack;
  std::int64_t divisor = steps[0].bytes;
  std::int64_t rest = slack;
  for (const Step& step : steps.subspan(1)) {
    divisor = std::gcd(divisor, step.bytes);
    rest += step.bytes * step.count;
  }
  if (target % divisor > slack) return false;
  const auto [bytes, count] = steps[0];
  for (std::int64_t n = std::min(count, target / bytes); n >= 0 && n * bytes + rest >= target; --n) {
    if (++tries > kMaxTries || reaches(steps.subspan(1), target - n * bytes, slack, tries)) return true;
  }
  return false;
}

// Folds each step into a smaller one whose multiples leave no gap below it, and returns those left.
std::span<Step> simplify(std::span<Step> steps) {
  std::ranges::sort(steps, {}, &Step::bytes);
  std::size_t kept = 0;
  for (const Step step : steps) {
    if (step.bytes == 0) continue;
    const auto smaller = steps.first(kept);
    const auto into = std::ranges::find_if(smaller, [&](const Step& other) {
      return step.bytes % other.bytes == 0 && step.bytes / other.bytes <= other.count + 1;
    });
    if (into == smaller.end()) {
      steps[kept++] = step;
    } else {
      into->count += step.count * (step.bytes / into->bytes);
    }
  }
  std::ranges::reverse(steps.first(kept));
  return steps.first(kept);
}

}  // namespace

Footprint footprint(const Tensor& tensor) {
  const std::int64_t width = info(tensor.dtype).bytes;
  Footprint result{tensor.offset * width, static_cast<std::int64_t>(buffer_bytes(tensor)), width};
  for (std::size_t i = 0; i < tensor.shape.size(); ++i) {
    if (tensor.shape[i] > 1) result.steps.at(i) = {tensor.strides.at(i) * width, tensor.shape[i] - 1};
  }
  return result;
}

Footprint footprint(std::int64_t bytes) { return {0, bytes, bytes}; }

bool share_bytes(const Footprint& a, const Footprint& b, std::int64_t distance) {
  if (a.end <= distance + b.first || distance + b.end <= a.first) return false;
  // Walking up from a's first byte and down from b's last, the two walks meet if the views share a byte.
  std::array<Step, 2 * kMaxRank> steps;
  std::ranges::copy(b.steps, std::ranges::copy(a.steps, steps.begin()).out);
  std::int64_t tries = 0;
  return reaches(simplify(steps), distance + b.end - 1 - a.first, a.width + b.width - 2, tries);
}

}  // namespace acl_tune
