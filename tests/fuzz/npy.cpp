#include "tuner/npy.hpp"

#include <cstdint>
#include <cstdlib>

#include "tests/support/paths.hpp"

using namespace acl_tune;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const test::TempFolder folder;
  try {
    const NpyArray array = read_npy(folder.write("fuzz.npy", {reinterpret_cast<const char*>(data), size}));
    if (array.elements.size() > size) std::abort();
    read_npy(folder / "fuzz.npy", {{2, 3}, DataType::f32}, "inputs[0]");
  } catch (const Error& error) {
    if (error.code() != Code::invalid_argument) throw;
  }
  return 0;
}
