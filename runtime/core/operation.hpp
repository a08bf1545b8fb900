#pragma once

#include <acl_tune/call.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/problem.hpp"

namespace acl_tune {

struct Description;

/// The declaration of an operator, built in or a user's. Compiler, tuner, runtime and tests all read it.
class Operation {
 public:
  virtual ~Operation() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  /// Each parameter with its default, which also gives its type.
  [[nodiscard]] virtual Parameters defaults() const { return {}; }

  /// Checks the call, throwing an Error that names the argument and the rule, and returns it in canonical
  /// form: every output, stride and parameter present; `in_place` turned into an alias; words in lower
  /// case; real parameters as doubles that hold F32 values. A completed call completes to itself.
  [[nodiscard]] virtual Call complete(const Call& call) const = 0;

  /// `call` must be complete.
  [[nodiscard]] virtual std::unique_ptr<Problem> opencl_problem(const Call& call) const = 0;

  /// Small calls that between them reach every variant.
  [[nodiscard]] virtual std::vector<Call> samples() const = 0;

  /// What a user's kernel was made from. Null for a built-in operator.
  [[nodiscard]] virtual const Description* description() const { return nullptr; }
};

using OperationPtr = std::shared_ptr<const Operation>;

/// Every variant of the operation, each once, in a fixed order.
std::vector<Variant> all_variants(const Operation& operation);

/// Bytes read plus bytes written by a complete call, each tensor counted once.
std::int64_t bytes_moved(const Call& call);

}  // namespace acl_tune
