#include "tuner/reference/normalization.hpp"

namespace acl_tune::reference {

ReferencePtr instance_norm(const Call& call) {
  const auto real = [&](const char* name) { return std::get<double>(call.parameters.at(name)); };
  const bool mixed = std::get<bool>(call.parameters.at("mixed_precision"));
  return normalization(call, {image_planes(call), real("epsilon"), real("gamma"), real("beta"),
                              !mixed && call.inputs[0].dtype == DataType::f16});
}

}  // namespace acl_tune::reference
