#pragma once

#include <acl_tune/export.h>
#include <acl_tune/status.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace acl_tune {

enum class DataType {
  unspecified,  ///< For an output: derive it from the inputs.
  f32,
  f16,
  u8,
  s16,
  s32,
  qasymm8,
  qasymm8_signed,
  qsymm16,
  qsymm8,              ///< Coefficients of add_mul_add only.
  qsymm8_per_channel,  ///< Coefficients of add_mul_add only.
  // For users' own kernels only.
  f64,
  s8,
  u16,
  u32,
  s64,
  u64,
};

/// A view into a buffer. Shapes are outermost first, as in NumPy; strides and offset count elements.
struct Tensor {
  std::vector<std::int64_t> shape{};  ///< An output may leave it empty.
  DataType dtype = DataType::unspecified;
  std::optional<float> scale{};  ///< Quantised types: real value = scale * (stored - zero_point).
  std::int32_t zero_point = 0;
  std::vector<float> scales{};          ///< qsymm8_per_channel: one scale for each element.
  std::vector<std::int64_t> strides{};  ///< Empty for a dense tensor.
  std::int64_t offset = 0;
  std::optional<std::size_t> alias{};  ///< For an output: the index of the input that it overwrites.

  bool operator==(const Tensor&) const = default;
};

struct Activation {
  std::string function = "identity";
  double a = 0;
  double b = 0;

  bool operator==(const Activation&) const = default;
};

using Parameter = std::variant<bool, std::int64_t, double, std::string, Activation>;
using Parameters = std::map<std::string, Parameter, std::less<>>;

/// One use of an operator. Names and defaults are those of a case in a workload file.
struct Call {
  std::string op{};
  std::vector<Tensor> inputs{};
  std::vector<Tensor> outputs{};  ///< Needed only for what cannot be derived.
  Parameters parameters{};
  bool in_place = false;  ///< Write over the first input that has the output's shape and type.

  bool operator==(const Call&) const = default;
};

/// Checks a call of a built-in operator against its rules. Needs no device.
ACL_TUNE_API Status validate(const Call& call);

/// The smallest buffer that holds the view, its offset included.
ACL_TUNE_API std::uint64_t buffer_bytes(const Tensor& tensor);

}  // namespace acl_tune
