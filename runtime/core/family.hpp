#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/core/device_info.hpp"
#include "runtime/core/settings.hpp"

namespace acl_tune {

/// One OpenCL source file, compiled once for each variant. A host family has no source.
struct Family {
  std::string name;
  std::string source;  ///< With its includes expanded.
  std::string build_options;
  bool batchable = false;   ///< Whether its variants can share a program; see program_source().
  std::string source_hash;  ///< Of source and build options: binaries belong to it.
  std::string version;      ///< Of those and the launch rule: winners belong to it.
};

/// `launch_rule` is any text that changes when the meaning of a choice does.
std::shared_ptr<const Family> make_family(std::string name, std::string source, std::string_view launch_rule,
                                          std::string build_options = {}, bool batchable = false);

/// A family with one value on each compile-time axis. The options become macro definitions.
struct Variant {
  std::shared_ptr<const Family> family;
  Settings options;
  bool needs_half_arithmetic = false;
  std::int64_t needs_group_size = 0;  ///< Above 0 if it is compiled for groups of that many items.

  /// Identifies the expanded source and options, and so the binary on any one driver.
  [[nodiscard]] std::string key() const;
  /// For people: the family's name and the options.
  [[nodiscard]] std::string label() const;
  /// Why the device cannot build this variant; empty if it can.
  [[nodiscard]] std::string why_unsupported(const Limits& limits) const;
};

}  // namespace acl_tune
