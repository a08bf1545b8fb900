#pragma once

#include <filesystem>
#include <map>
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
  /// By kernel name, the description files that it was read from, as it spelt them.
  std::map<std::string, std::string> kernel_files{};
};

/// Bad input throws Code::invalid_argument, naming the file, the case and the field.
Workload read_workload(const std::filesystem::path& path);
/// `path` names the text in messages, and files that it refers to are relative to it.
Workload parse_workload(std::string_view text, const std::filesystem::path& path);

/// JSON that parse_workload() reads back as the same cases. It holds users' kernels in full, but for those
/// in `kernel_files`. This is also how a case travels to a worker process and how a cache remembers it.
std::string workload_text(const Workload& workload);
/// One line of that, without a name, which is equal for equal calls.
std::string call_text(const Case& item);

}  // namespace acl_tune
