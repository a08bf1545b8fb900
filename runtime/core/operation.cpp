#include "runtime/core/operation.hpp"

#include <set>

#include "runtime/core/tensor.hpp"

namespace acl_tune {

std::vector<Variant> all_variants(const Operation& operation) {
  std::vector<Variant> variants;
  std::set<std::string> seen;
  for (const Call& sample : operation.samples()) {
    const auto problem = operation.opencl_problem(operation.complete(sample));
    for (const Choice& choice : variant_choices(*problem)) {
      Variant variant = problem->variant(choice).value();
      if (seen.insert(variant.key()).second) variants.push_back(std::move(variant));
    }
  }
  return variants;
}

std::int64_t bytes_moved(const Call& call) {
  std::int64_t total = 0;
  for (const auto* tensors : {&call.inputs, &call.outputs}) {
    for (const Tensor& tensor : *tensors) {
      std::int64_t bytes = info(tensor.dtype).bytes;
      for (std::size_t i = 0; i < tensor.shape.size(); ++i)
        bytes *= tensor.strides[i] == 0 ? 1 : tensor.shape[i];
      total += bytes;
    }
  }
  return total;
}

}  // namespace acl_tune
