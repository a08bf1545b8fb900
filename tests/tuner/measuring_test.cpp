// The buffers on which candidates are timed and checked.

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>

#include "tests/support/calls.hpp"
#include "tuner/measure/rig.hpp"

namespace acl_tune::test {
namespace {

std::span<float> floats(std::span<std::byte> bytes, std::size_t count) {
  return {reinterpret_cast<float*>(bytes.data()), count};
}

TEST(Rig, DataTimedInPlaceStaysFinite) {
  const OpenDevice host(choose_device("host"));
  Rig rig(host,
          parse_case(R"("op": "exp", "in_place": true, "inputs": [{"shape": [2000], "dtype": "f32"}])"));
  int calls = 0;
  int overflows = 0;
  rig.time(
      [&](const CallMemory& memory) {
        ++calls;
        for (float& value : floats(memory.of_tensor(0).host_bytes(), 2000)) {
          value = std::exp(value);
          overflows += std::isfinite(value) ? 0 : 1;
        }
      },
      1000);
  EXPECT_EQ(calls, 1000);
  EXPECT_EQ(overflows, 0);
}

/// Rows of 1000, enough of them to be judged in parts, with gaps between the input's.
void expect_every_part_judged(const std::string& op, const std::function<void(std::span<float>)>& apply) {
  constexpr std::size_t kRows = 300;
  constexpr std::size_t kLength = 1000;
  constexpr std::size_t kPitch = 1003;
  const Case item = parse_case(
      R"("op": ")" + op + R"(", "inputs": [{"shape": [300, 1000], "strides": [1003, 1], "dtype": "f32"}])");
  const Scratch scratch(*item.operation, item.call, Fill::timing, 1);
  std::vector<Bytes> after = scratch.buffers();
  const std::span<float> y = floats(after[1], kRows * kLength);
  for (std::size_t row = 0; row < kRows; ++row) {
    std::memcpy(&y[row * kLength], &after[0][row * kPitch * sizeof(float)], kLength * sizeof(float));
    apply(y.subspan(row * kLength, kLength));
  }
  EXPECT_EQ(scratch.find_error(after), std::nullopt);
  for (const std::size_t row : {299U, 150U, 0U}) {
    y[row * kLength + 999] += 1;
    EXPECT_THAT(scratch.find_error(after).value_or(""),
                testing::HasSubstr("[" + std::to_string(row) + ", 999]"));
  }
}

TEST(Checking, ALargeOutputIsJudgedWholeAndItsFirstErrorNamed) {
  expect_every_part_judged("neg", [](std::span<float> row) {
    for (float& value : row) value = -value;
  });
  expect_every_part_judged("mean_stddev_norm", [](std::span<float> row) {
    const auto count = static_cast<double>(row.size());
    double mean = 0;
    double variance = 0;
    for (const float value : row) mean += value / count;
    for (const float value : row) variance += (value - mean) * (value - mean) / count;
    for (float& value : row) value = static_cast<float>((value - mean) / std::sqrt(variance + 1e-8));
  });
}

}  // namespace
}  // namespace acl_tune::test
