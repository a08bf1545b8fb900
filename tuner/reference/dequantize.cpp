#include "tuner/reference/elementwise.hpp"

namespace acl_tune::reference {
namespace {

class Dequantize final : public Elementwise {
  using Elementwise::Elementwise;

  void evaluate(Block& block) const override {
    const Tensor& input = call().inputs[0];
    for (std::size_t i = 0; i < block.size; ++i) {
      block.out[0][i] = Allowed::exactly(real_value(input, block.in[0][i]));
    }
  }
};

}  // namespace

ReferencePtr dequantize(const Call& call) { return std::make_shared<Dequantize>(call); }

}  // namespace acl_tune::reference
