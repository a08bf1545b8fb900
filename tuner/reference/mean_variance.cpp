#include "tuner/reference/planes.hpp"

namespace acl_tune::reference {
namespace {

class MeanVariance final : public Reference {
  using Reference::Reference;

  void fill(std::size_t /*input*/, Fill fill, Random& random, Writer& writer) const override {
    fill_planes(image_planes(call()), call().inputs[0].dtype, fill, random, writer);
  }

  [[nodiscard]] std::optional<std::string> find_error(Buffers inputs, Buffers outputs) const override {
    const Tensor& output = call().outputs[0];
    const auto channels = static_cast<std::size_t>(output.shape.back());
    StatisticsReader statistics(image_planes(call()), call().inputs[0], inputs[0]);
    Reader results(output, outputs[0]);
    std::vector<Allowed> allowed(2 * channels);  // One image's means, then its variances.
    std::vector<double> got(allowed.size());

    for (std::int64_t first = 0; first < element_count(output.shape); first += std::ssize(got)) {
      for (std::size_t channel = 0; channel < channels;) {
        for (const Statistics& plane : statistics.next_group()) {
          allowed[channel] = plane.allowed_mean;
          allowed[channels + channel++] = plane.allowed_variance;
        }
      }
      results.read(got);
      for (std::size_t i = 0; i < got.size(); ++i) {
        if (accepts(output.dtype, allowed[i], got[i])) continue;
        return describe_mismatch(call(), 0, first + static_cast<std::int64_t>(i), allowed[i], got[i]);
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<int> safe_repeats(Buffers /*inputs*/) const override { return std::nullopt; }
};

}  // namespace

ReferencePtr mean_variance(const Call& call) { return std::make_shared<MeanVariance>(call); }

}  // namespace acl_tune::reference
