#pragma once

#include <acl_tune/status.hpp>

#include <fmt/core.h>

#include <exception>
#include <new>
#include <utility>

namespace acl_tune {

template <typename... Args>
[[noreturn]] void fail(Code code, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
[[noreturn]] void reject(fmt::format_string<Args...> format, Args&&... args) {
  fail(Code::invalid_argument, format, std::forward<Args>(args)...);
}

/// Runs `action` and turns whatever it throws into a status.
template <typename Action>
Status to_status(Action&& action) {
  try {
    action();
    return {};
  } catch (const Error& error) {
    return {error.code(), error.what()};
  } catch (const std::bad_alloc&) {
    return {Code::out_of_memory, "out of memory"};
  } catch (const std::exception& error) {
    return {Code::internal, error.what()};
  }
}

}  // namespace acl_tune
