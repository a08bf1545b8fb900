#pragma once

#include <acl_tune/status.hpp>

#include <string>

namespace acl_tune::test {

/// The message of the Error that `action` throws, to match against. An Error with another code passes on.
template <typename Action>
std::string error_message(Action&& action, Code code = Code::invalid_argument) {
  try {
    action();
  } catch (const Error& error) {
    if (error.code() != code) throw;
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace acl_tune::test
