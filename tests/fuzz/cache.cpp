#include <cstdint>

#include "compiler/maintenance/coverage.hpp"
#include "compiler/maintenance/export.hpp"
#include "compiler/maintenance/extract.hpp"
#include "compiler/maintenance/verify.hpp"
#include "tests/support/calls.hpp"

using namespace acl_tune;

// The input is a whole cache file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Workload workload{
      {test::parse_case(R"("op": "exp", "inputs": [{"shape": [9], "dtype": "f32"}])")}};
  try {
    Cache cache = Cache::open_to_read(std::as_bytes(std::span(data, size)));
    verify_cache(cache);
    extract_all(cache.database());
    cache.database().take_damage();
    check_coverage(cache, workload);
    export_json(cache, [](std::string_view) {});
  } catch (const Error& error) {
    if (error.code() == Code::internal) throw;
  }
  return 0;
}
