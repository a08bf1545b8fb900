#include <cstring>

#include "tuner/reference/elementwise.hpp"

namespace acl_tune::reference {
namespace {

bool is_plain(const Tensor& tensor) {
  return tensor.offset == 0 && tensor.strides == dense_strides(tensor.shape);
}

class Copy final : public Elementwise {
  using Elementwise::Elementwise;

  void evaluate(Block& block) const override {
    for (std::size_t i = 0; i < block.size; ++i) block.out[0][i] = Allowed::exactly(block.in[0][i]);
  }

  [[nodiscard]] std::optional<std::string> find_error(Buffers inputs, Buffers outputs) const override {
    const Tensor& input = call().inputs[0];
    const bool same = is_plain(input) && is_plain(call().outputs[0]) &&
                      std::memcmp(inputs[0], outputs[0], buffer_bytes(input)) == 0;
    return same ? std::nullopt : Elementwise::find_error(inputs, outputs);
  }
};

}  // namespace

ReferencePtr copy(const Call& call) { return std::make_shared<Copy>(call); }

}  // namespace acl_tune::reference
