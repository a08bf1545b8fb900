#include "tuner/reference/reference.hpp"

#include <array>
#include <string_view>

#include "runtime/core/error.hpp"
#include "tuner/custom/data.hpp"

namespace acl_tune::reference {
namespace {

struct Entry {
  std::string_view op;
  ReferencePtr (*make)(const Call&);
};

constexpr auto kReferences = std::to_array<Entry>({
    {"abs", unary},
    {"add_mul_add", add_mul_add},
    {"complex_mul", complex_mul},
    {"copy", copy},
    {"dequantize", dequantize},
    {"exp", unary},
    {"instance_norm", instance_norm},
    {"log", unary},
    {"mean_stddev_norm", mean_stddev_norm},
    {"mean_variance", mean_variance},
    {"mul", mul},
    {"neg", unary},
    {"round", unary},
    {"rsqrt", unary},
    {"sin", unary},
});

}  // namespace

ReferencePtr make_reference(const Operation& operation, const Call& call) {
  if (const Description* kernel = operation.description()) return std::make_shared<KernelData>(*kernel, call);
  const std::string name = operation.name();
  for (const Entry& entry : kReferences) {
    if (entry.op == name) return entry.make(call);
  }
  fail(Code::unsupported, "'{}' has no reference to check its results against", name);
}

}  // namespace acl_tune::reference
