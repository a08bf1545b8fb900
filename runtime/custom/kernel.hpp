#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/operation.hpp"
#include "runtime/custom/description.hpp"

namespace acl_tune {

/// A user's kernel as an operation. A call gives its dimensions, and any scalars, as parameters; its tensors
/// follow from those.
OperationPtr kernel_operation(const JsonValue& description, const std::filesystem::path& folder);

/// The dimensions of a complete call, as expressions take them.
std::vector<Value> dimension_values(const Description& description, const Call& call);

struct ScalarBytes {
  std::size_t position;  ///< Among the kernel's arguments.
  std::string bytes;
};

/// Rejects a name that is not that of a scalar which calls may set, and a value that does not fit it.
ScalarBytes scalar_bytes(const Description& description, std::string_view name, const Parameter& value);

/// `call` must be complete. Rejects dimensions that no configuration can serve.
std::unique_ptr<Problem> kernel_problem(std::shared_ptr<const Description> description, const Call& call);

/// The bytes of a scalar argument, from one value for all its lanes or one for each.
std::string lane_bytes(const ElementType& type, std::span<const Value> values);

}  // namespace acl_tune
