#include "tuner/reference/activation.hpp"
#include "tuner/reference/elementwise.hpp"

namespace acl_tune::reference {
namespace {

Allowed sum_of_products(double first, double second, double error) {
  for (const double product : {first, second}) {
    // Whether an overflow shows depends on which product the device fuses into the sum.
    if (std::abs(product) > kF32Max && std::isfinite(product)) return Allowed::anything();
    if (is_f32_subnormal(product)) error += kF32MinNormal;
  }
  return Allowed::near(first + second, error);
}

class ComplexMul final : public Elementwise {
  using Elementwise::Elementwise;

  void evaluate(Block& block) const override {
    for (std::size_t i = 0; i < block.size; i += 2) {
      const double a = block.in[0][i];
      const double b = block.in[0][i + 1];
      const double c = block.in[1][i];
      const double d = block.in[1][i + 1];
      const double error = 4 * kU * std::sqrt((a * a + b * b) * (c * c + d * d));
      block.out[0][i] = sum_of_products(a * c, -b * d, error);
      block.out[0][i + 1] = sum_of_products(a * d, b * c, error);
    }
    activate(parameter<Activation>("activation"), std::span(block.out[0]).first(block.size));
  }

  [[nodiscard]] Domain domain(std::size_t input) const override {
    return in_place() && !overwrites(input) ? Domain{0.69, 0.72} : Domain{};  // A modulus near 1.
  }
};

}  // namespace

ReferencePtr complex_mul(const Call& call) { return std::make_shared<ComplexMul>(call); }

}  // namespace acl_tune::reference
