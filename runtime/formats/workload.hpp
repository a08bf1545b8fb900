#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/operation.hpp"

namespace acl_tune {

struct Case {
  std::string name;
  OperationPtr operation;
  Call call;          ///< Complete.
  double weight = 1;  ///< How often the application runs it.
};

struct Workload {
  std::vector<Case> cases;
};

/// Bad input throws Code::invalid_argument, naming the file, the case and the field.
Workload read_workload(const std::filesystem::path& path);
/// `path` names the text in messages, and files that it refers to are relative to it.
Workload parse_workload(std::string_view text, const std::filesystem::path& path);

/// JSON that refers to no other file and that parse_workload() reads back as the same cases. This is also
/// how a case travels to a worker process and how a cache remembers the case behind a winner.
std::string workload_text(const Workload& workload);

}  // namespace acl_tune
