#include "runtime/custom/expression.hpp"

#include <acl_tune/status.hpp>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>

using namespace acl_tune;

// A number that comes out must read back as itself, since it goes into a macro as text.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::array<std::string, 3> names = {"a", "b", "c"};
  const std::array values = {Value(INT64_MIN), Value(-0.5), Value(std::vector<Value>{INT64_MAX, Value("x")})};
  std::optional<Value> result;
  try {
    result = Expression({reinterpret_cast<const char*>(data), size}, names).evaluate(values);
  } catch (const Error&) {
    return 0;
  }
  if (result->is_number() && *result != values[0] && Expression(result->text(), {}).evaluate() != *result)
    std::abort();
  return 0;
}
