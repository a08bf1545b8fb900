#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/error.hpp"
#include "runtime/core/operation.hpp"
#include "runtime/core/tensor.hpp"

namespace acl_tune {

/// The validation that all built-in operators share: tensors, parameters, outputs and aliasing.
class Builtin : public Operation {
 public:
  /// Outputs may overwrite the first `overwritable_inputs` inputs.
  Builtin(std::string name, std::size_t inputs, std::size_t overwritable_inputs)
      : name_(std::move(name)), inputs_(inputs), overwritable_inputs_(overwritable_inputs) {}

  [[nodiscard]] std::string name() const final { return name_; }
  [[nodiscard]] Call complete(const Call& call) const final;

 protected:
  /// Checks the operator's own rules, on complete inputs and parameters, and says what each output must be:
  /// shape, type, and the quantisation to use if the call gives none.
  [[nodiscard]] virtual std::vector<Tensor> expected_outputs(const Call& call) const = 0;

  /// A small call with inputs of these types and one shape.
  [[nodiscard]] Call sample(std::initializer_list<DataType> types, const Shape& shape) const;

 private:
  void complete_output(Call& call, std::size_t index, const Tensor& expected) const;
  void find_alias(Call& call, const Tensor& expected) const;

  std::string name_;
  std::size_t inputs_;
  std::size_t overwritable_inputs_;
};

/// Parameters of a complete call.
float real_parameter(const Call& call, std::string_view name);
bool flag_parameter(const Call& call, std::string_view name);
/// The position of the parameter's word in `words`. Rejects any other word.
std::size_t word_parameter(const Call& call, std::string_view name, const std::vector<std::string>& words);

void require_type(const Call& call, std::size_t input, const std::vector<DataType>& allowed);
/// The shape to which the first two inputs broadcast.
Shape broadcast_shape(const Call& call);

/// A dense tensor for a sample call, with a scale if its type needs one.
Tensor sample_tensor(DataType type, const Shape& shape);
/// The calls, each followed by itself in place.
std::vector<Call> with_in_place(const std::vector<Call>& calls);

}  // namespace acl_tune
