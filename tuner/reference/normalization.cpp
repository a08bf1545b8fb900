#include "tuner/reference/normalization.hpp"

#include <fmt/core.h>

#include "tuner/reference/parts.hpp"

namespace acl_tune::reference {
namespace {

/// Widens a statistic by its rounding to F16. A value too large for F16 must be kept some other way.
Allowed or_in_f16(Allowed range) {
  for (const double end : {range.low, range.high}) {
    if (std::abs(end) <= kF16Max) range.include(Allowed::exactly(to_f16(end)));
  }
  return range;
}

/// The results that one plane's statistics allow.
class PlaneResults {
 public:
  PlaneResults() = default;
  PlaneResults(const Normalization& formula, const Statistics& statistics)
      : beta_(formula.beta), true_mean_(statistics.mean), mean_(statistics.allowed_mean) {
    Allowed variance = statistics.allowed_variance;
    if (variance.nan) {
      fixed_ = Allowed::anything();
      return;
    }
    if (variance.high == 0) {
      fixed_ = Allowed::exactly(formula.epsilon > 0 ? beta_ : kNan);
      return;
    }
    if (formula.half_precision) {
      const Allowed deviation = or_in_f16({std::sqrt(variance.low), std::sqrt(variance.high)});
      variance = or_in_f16(variance);
      variance.include({deviation.low * deviation.low, deviation.high * deviation.high});
      mean_ = or_in_f16(mean_);
      unit_ = 0x1p-11;
      largest_ = kF16Max;
    }
    if (variance.low + formula.epsilon == 0) fixed_ = Allowed::anything();
    true_factor_ = formula.gamma / std::sqrt(statistics.variance + formula.epsilon);
    small_factor_ = formula.gamma / std::sqrt(variance.high + formula.epsilon);
    large_factor_ = formula.gamma / std::sqrt(variance.low + formula.epsilon);
  }

  Allowed operator()(double x) const {
    if (fixed_) return *fixed_;
    const double scaled = (x - true_mean_) * true_factor_;
    const double error = 8 * unit_ * (std::abs(scaled) + std::abs(beta_));
    const double below = x - mean_.high;
    const double above = x - mean_.low;
    Allowed corners;
    for (const double corner :
         {below * small_factor_, below * large_factor_, above * small_factor_, above * large_factor_}) {
      corners.include({corner, corner});
    }
    Allowed result{corners.low + beta_ - error, corners.high + beta_ + error};
    // However coarse the statistics are, a result that the type can hold must not come out infinite.
    if (std::abs(scaled + beta_) <= largest_) {
      result = {std::max(result.low, -largest_), std::min(result.high, largest_)};
    }
    return result;
  }

 private:
  std::optional<Allowed> fixed_;  ///< The result for every x, where it does not depend on x.
  double beta_ = 0;
  double true_mean_ = 0;
  Allowed mean_;
  double true_factor_ = 0;
  double small_factor_ = 0;
  double large_factor_ = 0;
  double unit_ = kU;
  double largest_ = kInfinity;
};

class Normalizer final : public Reference {
 public:
  Normalizer(const Call& call, const Normalization& formula) : Reference(call), formula_(formula) {}

  void fill(std::size_t /*input*/, Fill fill, Random& random, Writer& writer) const override {
    fill_planes(formula_.planes, call().inputs[0].dtype, fill, random, writer);
  }

  [[nodiscard]] std::optional<std::string> find_error(Buffers inputs, Buffers outputs) const override {
    return judge_in_parts(
        element_count(call().inputs[0].shape), formula_.planes.length * formula_.planes.lanes,
        [&](auto begin, auto end) { return find_error_between(inputs, outputs, begin, end); });
  }

  /// The variance settles at gamma^2 - epsilon; if that is not positive, the data dies away.
  [[nodiscard]] std::optional<int> safe_repeats(Buffers /*inputs*/) const override {
    if (formula_.gamma * formula_.gamma > formula_.epsilon) return std::nullopt;
    return 1;
  }

 private:
  [[nodiscard]] std::optional<std::string> find_error_between(Buffers inputs, Buffers outputs,
                                                              std::int64_t begin, std::int64_t end) const {
    const Planes& planes = formula_.planes;
    const DataType type = call().outputs[0].dtype;
    StatisticsReader statistics(planes, call().inputs[0], inputs[0]);
    Reader arguments(call().inputs[0], inputs[0]);
    Reader results(call().outputs[0], outputs[0]);
    statistics.seek(begin);
    arguments.seek(begin);
    results.seek(begin);
    std::vector<PlaneResults> allowed(static_cast<std::size_t>(planes.lanes));
    std::array<double, kPlaneBlock> x;
    std::array<double, kPlaneBlock> got;

    const std::int64_t group_size = planes.length * planes.lanes;
    for (std::int64_t group = begin / group_size; group < end / group_size; ++group) {
      const std::vector<Statistics>& lanes = statistics.next_group();
      for (std::size_t lane = 0; lane < lanes.size(); ++lane) allowed[lane] = {formula_, lanes[lane]};
      std::size_t lane = 0;
      for (std::int64_t done = 0; done < group_size; done += kPlaneBlock) {
        const auto count = static_cast<std::size_t>(std::min(group_size - done, kPlaneBlock));
        arguments.read(std::span(x).first(count));
        results.read(std::span(got).first(count));
        for (std::size_t i = 0; i < count; ++i) {
          if (!accepts(type, allowed[lane](x[i]), got[i])) {
            const std::int64_t position = group * group_size + done + static_cast<std::int64_t>(i);
            return fmt::format("{} (input there: {}; mean {:.9g}, variance {:.9g})",
                               describe_mismatch(call(), 0, position, allowed[lane](x[i]), got[i]),
                               value_text(type, x[i]), lanes[lane].mean, lanes[lane].variance);
          }
          if (++lane == lanes.size()) lane = 0;
        }
      }
    }
    return std::nullopt;
  }

  Normalization formula_;
};

}  // namespace

ReferencePtr normalization(const Call& call, const Normalization& formula) {
  return std::make_shared<Normalizer>(call, formula);
}

}  // namespace acl_tune::reference
