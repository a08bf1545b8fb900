#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/cache/records.hpp"
#include "runtime/formats/workload.hpp"

// What compiling and tuning have in common.
namespace acl_tune {

/// Where long work says how it goes.
struct Reporter {
  std::function<void(std::string_view)> status = [](std::string_view) {};   ///< What is going on just now.
  std::function<void(std::string_view)> message = [](std::string_view) {};  ///< What is worth keeping.
};

/// One of `count` equal shares of the work, for one of several boards.
struct Shard {
  std::size_t number = 1;  ///< From 1.
  std::size_t count = 1;

  /// Reads "I/N".
  static Shard parse(std::string_view text);
  [[nodiscard]] bool has(std::size_t position) const { return position % count == number - 1; }
};

/// A variant that has no binary, and why.
struct Unbuilt {
  std::string variant;
  std::string reason;
};

/// make_problem(), naming the case in its errors.
std::unique_ptr<Problem> problem_of(const Case& item, const Limits& limits);

/// The text that carries one case to a worker or into a cache, and its inverse.
std::string case_text(const Case& item);
Case parse_case(const std::string& text);

}  // namespace acl_tune
