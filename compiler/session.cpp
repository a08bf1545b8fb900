#include "compiler/session.hpp"

#include <charconv>

#include "runtime/core/error.hpp"
#include "runtime/operators/catalog.hpp"

namespace acl_tune {
namespace {

bool read_number(std::string_view text, std::size_t& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

Shard Shard::parse(std::string_view text) {
  Shard shard;
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos || !read_number(text.substr(0, slash), shard.number) ||
      !read_number(text.substr(slash + 1), shard.count) || shard.number < 1 || shard.number > shard.count) {
    reject("--shard must be I/N with I from 1 to N, such as 2/4, not '{}'", text);
  }
  return shard;
}

std::unique_ptr<Problem> problem_of(const Case& item, const Limits& limits) {
  try {
    return make_problem(*item.operation, item.call, limits);
  } catch (const Error& error) {
    fail(error.code(), "case '{}': {}", item.name, error.what());
  }
}

std::string case_text(const Case& item) { return workload_text({{item}}); }

Case parse_case(const std::string& text) { return parse_workload(text, "a stored case").cases.at(0); }

}  // namespace acl_tune
