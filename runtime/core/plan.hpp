#pragma once

#include <acl_tune/scheduler.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "runtime/core/family.hpp"

namespace acl_tune {

struct Argument {
  enum class Kind { tensor, workspace, constants, local_memory, value };

  Kind kind;
  std::size_t number = 0;  ///< A tensor's index (inputs, then outputs), or the bytes of local memory.
  std::string bytes;       ///< A value's representation.

  static Argument tensor(std::size_t index) { return {Kind::tensor, index}; }
  static Argument workspace() { return {Kind::workspace}; }
  static Argument constants() { return {Kind::constants}; }
  static Argument local_memory(std::int64_t size) {
    return {Kind::local_memory, static_cast<std::size_t>(size)};
  }
  template <typename T>
  static Argument value(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    return {Kind::value, 0, std::string(reinterpret_cast<const char*>(&value), sizeof value)};
  }
};

struct Launch {
  std::string kernel;  ///< Its name in the family's source.
  std::array<std::int64_t, 3> global = {1, 1, 1};
  std::array<std::int64_t, 3> local = {1, 1, 1};  ///< Divides `global`: groups are always uniform.
  std::vector<Argument> arguments;
};

inline std::int64_t local_memory_bytes(const Launch& launch) {
  std::size_t bytes = 0;
  for (const Argument& argument : launch.arguments) {
    if (argument.kind == Argument::Kind::local_memory) bytes += argument.number;
  }
  return static_cast<std::int64_t>(bytes);
}

/// Runs a host plan. `tensors` holds the start of each buffer: inputs, then outputs.
using HostTask = std::function<void(std::span<void* const> tensors, void* workspace, const Scheduler&)>;

/// Everything needed to run a problem with one choice. Launches run one after another.
struct Plan {
  Variant variant;
  std::vector<Launch> launches;
  std::int64_t workspace_bytes = 0;
  std::vector<float> constants;  ///< Copied to the device once, for Argument::constants().
  int batch_modifier = 0;
  bool from_another_driver = false;  ///< Then nothing says that this one can launch its groups.
  HostTask host_task;                ///< In place of launches, on the host.
};

}  // namespace acl_tune
