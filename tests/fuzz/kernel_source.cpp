#include <cstdint>

#include "runtime/core/error.hpp"
#include "runtime/formats/json.hpp"
#include "tests/support/paths.hpp"
#include "tuner/custom/draft.hpp"

using namespace acl_tune;

// Expands the includes of any text and reads its signature. A draft must at least be JSON.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const test::TempFolder folder;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  std::string draft;
  try {
    draft = draft_description(folder.write("k.cl", text), "", folder.path());
  } catch (const Error&) {
    return 0;
  }
  JsonValue::parse(draft);
  return 0;
}
