#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/custom/description.hpp"

// What can be told of a kernel from its text alone. It may not compile yet, since its tunables are undefined.
namespace acl_tune {

struct FormalArgument {
  std::string name;
  KernelArgument::Kind kind;
  std::string type;  ///< With typedefs and simple macros resolved. It may be one that we cannot pass.
  bool read = true;
  bool written = true;
};

struct KernelSignature {
  std::string name;
  std::vector<FormalArgument> arguments;
  std::vector<std::string> required_group;  ///< The operands of reqd_work_group_size.
};

struct SourceOutline {
  std::vector<KernelSignature> kernels;
  /// Macros that the source leaves to be set from outside, with the integer that it falls back on, if any.
  std::map<std::string, std::optional<std::int64_t>> tunables;
  std::set<std::string> fixed;  ///< Macros that it defines under no condition.
  std::size_t axes = 1;         ///< Of the grid, by the indices that it asks for.
};

SourceOutline outline_source(std::string_view source);

}  // namespace acl_tune
