#pragma once

#include <string>
#include <vector>

#include "compiler/process/message.hpp"
#include "runtime/core/family.hpp"

namespace acl_tune {

enum class Purpose {
  candidate,  ///< To be timed by another worker of the same site.
  plain,      ///< The binary as the driver gives it: quick to get, and enough for strict mode.
  native,     ///< The binary that starts fastest.
};

/// A use of a variant, with which its binary can be checked or specialised.
struct Use {
  std::string variant_key;
  std::string case_text;  ///< From case_text().
  Choice choice;          ///< May hold only the compiled axes.
};

/// One program to build.
struct BuildJob {
  Purpose purpose = Purpose::plain;
  std::vector<Variant> variants;
  std::vector<Use> uses;

  /// The job for some of the variants, with the uses of those.
  [[nodiscard]] BuildJob only(std::vector<Variant> part) const;
};

void write_variants(Message& message, const std::vector<Variant>& variants);
std::vector<Variant> read_variants(Message& message);
Choice read_choice(Message& message);

Message build_request(const BuildJob& job);
/// Reads what follows the kind of request.
BuildJob read_build_job(Message& message);

}  // namespace acl_tune
