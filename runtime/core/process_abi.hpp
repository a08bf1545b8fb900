#pragma once

#include <string>

namespace acl_tune {

/// This process's architecture and pointer size, for Identity::abi.
std::string process_abi();

}  // namespace acl_tune
