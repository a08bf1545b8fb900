#pragma once

#include <string>
#include <string_view>

#include "runtime/formats/workload.hpp"

namespace acl_tune::test {

/// A case from the members of its JSON object, less the name: R"("op": "exp", "inputs": [...])".
inline Case parse_case(std::string_view members) {
  return parse_workload(R"({"cases": [{"name": "test", )" + std::string(members) + "}]}", "test.json")
      .cases[0];
}

/// A complete call as a workload, so that a failure can be pasted into a file and run again.
inline std::string call_text(const OperationPtr& operation, const Call& call) {
  return workload_text({{{"test", operation, call}}});
}

}  // namespace acl_tune::test
