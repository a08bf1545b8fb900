#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "tuner/reference/random.hpp"
#include "tuner/reference/scratch.hpp"
#include "tuner/reference/view.hpp"

namespace acl_tune::reference {

/// The start of each tensor's buffer.
using Buffers = std::span<const std::byte* const>;

/// What Scratch needs to know about an operator, for one complete call: which data suits it, and which
/// results are right. It is written from the operator's definition and shares nothing with its kernels.
class Reference {
 public:
  explicit Reference(Call call) : call_(std::move(call)) {}
  virtual ~Reference() = default;

  [[nodiscard]] const Call& call() const { return call_; }

  /// Writes every element of one input.
  virtual void fill(std::size_t input, Fill fill, Random& random, Writer& writer) const = 0;

  /// Describes the first wrong element. The inputs are as before the call, and the outputs as after it.
  [[nodiscard]] virtual std::optional<std::string> find_error(Buffers inputs, Buffers outputs) const = 0;

  /// See Scratch::safe_repeats(). Asked only if an output overwrites an input.
  [[nodiscard]] virtual std::optional<int> safe_repeats(Buffers inputs) const = 0;

 protected:
  template <typename T>
  [[nodiscard]] const T& parameter(const char* name) const {
    return std::get<T>(call_.parameters.at(name));
  }

 private:
  Call call_;
};

using ReferencePtr = std::shared_ptr<const Reference>;

/// Throws Code::unsupported if the operation has none.
ReferencePtr make_reference(const Operation& operation, const Call& call);

// Each is defined in the file of its name, and listed in reference.cpp.
ReferencePtr add_mul_add(const Call& call);
ReferencePtr complex_mul(const Call& call);
ReferencePtr copy(const Call& call);
ReferencePtr dequantize(const Call& call);
ReferencePtr instance_norm(const Call& call);
ReferencePtr mean_stddev_norm(const Call& call);
ReferencePtr mean_variance(const Call& call);
ReferencePtr mul(const Call& call);
ReferencePtr unary(const Call& call);

}  // namespace acl_tune::reference
