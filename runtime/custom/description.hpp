#pragma once

#include <acl_tune/call.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/core/family.hpp"
#include "runtime/custom/expression.hpp"
#include "runtime/formats/json.hpp"

namespace acl_tune {

/// An OpenCL C type such as uint or float4.
struct ElementType {
  DataType scalar = DataType::unspecified;
  std::int64_t lanes = 1;

  /// Empty if there is no such type.
  static std::optional<ElementType> named(std::string_view name);
  /// A vector of 3 takes the room of 4.
  [[nodiscard]] std::int64_t stored_lanes() const { return lanes == 3 ? 4 : lanes; }
};

struct KernelArgument {
  enum class Kind { buffer, scalar, local_memory };

  std::string name;
  Kind kind = Kind::buffer;
  ElementType type;
  std::vector<Expression> expressions;  ///< A buffer's extents, a scalar's lanes, or the local elements.
  std::optional<Parameter> setting;     ///< Of a scalar that is a plain number, which a call may replace.
  std::optional<std::size_t> input;     ///< Its place among a call's inputs, if the kernel reads it.
  std::optional<std::size_t> output;
};

struct TuningParameter {
  std::string name;
  std::vector<Value> values;       ///< Numbers are in rising order.
  std::vector<std::string> texts;  ///< Of the values.
  std::size_t preferred = 0;       ///< The default, or else the value that was listed first.
  bool compiled = true;            ///< False if the source has no use for it.
};

/// A user's kernel. Its expressions are evaluated on the dimensions, followed by the parameters.
struct Description {
  /// The description with its source inside, as caches and workers get it. What only the tool needs (fills,
  /// expected values, the reference and tolerances) is left for the tool to read from here.
  JsonValue json;
  std::string text;  ///< Of `json`.

  std::string name;
  std::string kernel;
  std::shared_ptr<const Family> family;
  std::vector<std::string> names;  ///< Of the dimensions, then of the parameters.
  std::vector<std::int64_t> example_dimensions;
  std::vector<TuningParameter> parameters;
  std::vector<Expression> constraints;
  std::vector<Expression> global;
  std::vector<Expression> local;  ///< Empty if it is left to the tuner.
  bool round_up = false;
  std::vector<KernelArgument> arguments;

  [[nodiscard]] std::size_t dimension_count() const { return example_dimensions.size(); }
};

/// The files that it names are relative to `folder`. Bad input throws Code::invalid_argument with the key.
Description read_description(const JsonValue& json, const std::filesystem::path& folder);

/// One expression, or a list of 1 to `most`.
std::vector<Expression> read_expressions(const JsonValue& json, Expression::Names names, std::size_t most);

/// The object with these members added or replaced. An empty value removes the member.
std::string with_members(const JsonValue& object, const JsonMembers& changes);

/// Whether a built-in operator has this name.
bool is_operator(std::string_view word);
/// The same, or it is a key of a workload's cases.
bool is_reserved(std::string_view word);

/// Writes a value as one element of any type but f16. Rejects one that the type cannot hold.
void store_value(DataType type, const Value& value, void* element);

}  // namespace acl_tune
