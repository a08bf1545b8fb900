// Spreads a hot spot over a plate with diffuse.cl. Its source, description and binaries all come from the
// embedded cache, and nothing is compiled.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#include <CL/opencl.hpp>
#include <acl_tune/acl_tune.hpp>

#include <cmath>
#include <iostream>
#include <numeric>
#include <utility>
#include <vector>

#include "embedded_cache.h"

namespace {

constexpr int kWidth = 1000;
constexpr int kHeight = 700;
constexpr int kSteps = 100;
constexpr float kHeat = 1000;

// The device that acl-tune tunes by default: the first GPU, else the first of any kind.
cl::Context open_device() {
  try {
    return {CL_DEVICE_TYPE_GPU};
  } catch (const cl::Error&) {
    return {CL_DEVICE_TYPE_ALL};
  }
}

bool simulate() {
  const cl::Context opencl = open_device();
  const cl::CommandQueue queue(opencl);
  std::vector<float> plate((kHeight + 2) * (kWidth + 2));
  const std::size_t middle = kHeight / 2 * (kWidth + 2) + kWidth / 2;
  plate[middle] = kHeat;
  cl::Buffer from(queue, plate.begin(), plate.end(), /*readOnly=*/false);
  cl::Buffer to(queue, plate.begin(), plate.end(), /*readOnly=*/false);

  const acl_tune::Context context(queue(), {.cache_bytes = embedded_cache(), .strict = true});
  acl_tune::Operator diffuse = context.configure(
      {.op = "diffuse", .parameters = {{"width", kWidth}, {"height", kHeight}, {"rate", 0.1}}});
  for (int step = 0; step < kSteps; ++step) {
    diffuse.run(queue(), {from()}, {to()});
    std::swap(from, to);
  }

  cl::copy(queue, from, plate.begin(), plate.end());
  const double heat = std::accumulate(plate.begin(), plate.end(), 0.0);
  std::cout << diffuse.selection().choice << ": the middle is at " << plate[middle] << ", the total is "
            << heat << '\n';
  return plate[middle] < kHeat / 100 && std::abs(heat - kHeat) < 0.1;
}

}  // namespace

int main() {
  try {
    return simulate() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
