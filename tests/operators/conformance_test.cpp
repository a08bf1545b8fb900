// Outputs that Arm Compute Library computed, if that data is at hand.
#include <cmath>

#include "runtime/core/error.hpp"
#include "runtime/formats/file.hpp"
#include "runtime/formats/json.hpp"
#include "tests/operators/harness.hpp"
#include "tests/support/paths.hpp"
#include "tuner/npy.hpp"
#include "tuner/reference/view.hpp"

namespace acl_tune::test {
namespace {

void expect_close(DataType type, const Bytes& got_bytes, const Bytes& wanted_bytes,
                  const JsonValue& tolerance) {
  const std::vector<double> got = reference::decode(type, got_bytes);
  const std::vector<double> wanted = reference::decode(type, wanted_bytes);
  const double absolute = tolerance.at("abs").number();
  const double relative = tolerance.at("rel").number();
  ASSERT_EQ(got.size(), wanted.size());
  for (std::size_t i = 0; i < got.size(); ++i) {
    ASSERT_NEAR(got[i], wanted[i], absolute + relative * std::abs(wanted[i])) << "element " << i;
  }
}

TEST(Conformance, AgreesWithArmComputeLibrary) {
  const std::optional<std::filesystem::path> folder = shared_path("conformance");
  if (!folder) GTEST_SKIP() << "the conformance data is absent";
  const JsonValue tolerances = JsonValue::parse(read_file(*folder / "tolerances.json", kMaxJsonBytes));
  const Workload workload = read_workload(*folder / "cases.json");
  for (const Case& item : workload.cases) {
    SCOPED_TRACE(item.name);
    const auto load = [&](std::string_view role, const std::vector<Tensor>& tensors, std::size_t i) {
      return read_npy(*folder / fmt::format("{}.{}{}.npy", item.name, role, i), tensors[i], role);
    };
    const Call& call = item.call;
    Trial trial(item, Fill::timing);
    for (std::size_t i = 0; i < call.inputs.size(); ++i)
      trial.scratch().set_input(i, load("in", call.inputs, i));
    trial.expect_right_untuned([&](const std::vector<Bytes>& after) {
      for (std::size_t i = 0; i < call.outputs.size(); ++i) {
        expect_close(call.outputs[i].dtype, trial.scratch().output(i, after), load("out", call.outputs, i),
                     tolerances.at(item.name));
      }
    });
  }
  fmt::print("{} conformance cases were run\n", workload.cases.size());
}

}  // namespace
}  // namespace acl_tune::test
