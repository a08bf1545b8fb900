#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <utility>

#include "runtime/core/operation.hpp"
#include "runtime/core/tensor.hpp"

namespace acl_tune::test {

/// Gives a number from `low` to `high`, both included. Lower numbers make simpler calls, so a property
/// test that passes its own generator gets small counterexamples.
using Draw = std::function<std::int64_t(std::int64_t low, std::int64_t high)>;

Draw seeded_draw(std::uint64_t seed);

/// Makes valid calls of the built-in operators. They are not complete: pass them to Operation::complete().
class CallGenerator {
 public:
  explicit CallGenerator(Draw draw, std::int64_t most_elements = 20'000)
      : draw_(std::move(draw)), most_elements_(most_elements) {}

  /// One of the operation's samples, with all of the following applied.
  Call call(const Operation& operation);

  /// Parameters, quantisation, coefficient types and the optional output. Keeps layout and precision.
  void vary_parameters(Call& call);
  /// Rank, extents and broadcasting, and which input a call in place overwrites. Leaves the views dense.
  void vary_shapes(Call& call);
  /// Offsets, padding, steps, the order in memory, and zero strides for inputs. Apply it last.
  void vary_views(Call& call);

 private:
  bool one_in(std::int64_t count) { return draw_(1, count) == count; }
  template <typename T>
  T pick(std::initializer_list<T> items) {
    return items.begin()[draw_(0, std::ssize(items) - 1)];
  }

  Activation activation(bool only_clamps);
  void vary_coefficient_types(Call& call);
  void vary_quantization(Call& call);
  Shape shape(std::int64_t least_rank, std::int64_t most_rank);
  void broadcast(Call& call);
  void vary_view(Tensor& tensor, bool may_repeat);

  Draw draw_;
  std::int64_t most_elements_;
};

/// Gives a sample call dense inputs of this shape. For complex_mul it counts complex numbers.
void set_shape(Call& call, Shape shape);

/// Whether the call takes images, of rank 3 or 4.
inline bool takes_images(const Call& call) {
  return call.op == "instance_norm" || call.op == "mean_variance";
}

}  // namespace acl_tune::test
