#include "tuner/reference/normalization.hpp"

namespace acl_tune::reference {

ReferencePtr mean_stddev_norm(const Call& call) {
  const Shape& shape = call.inputs[0].shape;
  const Planes rows{element_count(shape) / shape.back(), shape.back(), 1};
  return normalization(call, {rows, std::get<double>(call.parameters.at("epsilon"))});
}

}  // namespace acl_tune::reference
