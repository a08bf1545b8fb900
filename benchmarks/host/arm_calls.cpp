// Runs add_mul_add on one thread in both libraries, with marks for count-arm-instructions.

#include <arm_compute/function_info/ActivationLayerInfo.h>
#include <arm_compute/runtime/NEON/NEScheduler.h>
#include <arm_compute/runtime/NEON/functions/NEAddMulAdd.h>
#include <arm_compute/runtime/Tensor.h>
#include <unistd.h>

#include <acl_tune/context.hpp>

#include <array>
#include <cstdio>
#include <cstring>
#include <functional>

namespace {

namespace acl = arm_compute;

struct Type {
  const char* name;
  acl_tune::DataType ours;
  acl::DataType theirs;
  std::size_t bytes;
};

// Debian builds Arm Compute Library without F16.
constexpr Type kTypes[] = {
    {"f32", acl_tune::DataType::f32, acl::DataType::F32, 4},
    {"qasymm8", acl_tune::DataType::qasymm8, acl::DataType::QASYMM8, 1},
    {"qasymm8_signed", acl_tune::DataType::qasymm8_signed, acl::DataType::QASYMM8_SIGNED, 1}};
constexpr std::size_t kInputs = 4;
constexpr std::array kScales = {0.1F, 0.2F, 0.001F, 0.02F, 0.06F, 0.24F};
constexpr std::int32_t kZeroPoint = 20;
constexpr std::size_t kElements = 28 * 28 * 64;

void compare(const acl_tune::Context& context, const Type& type, std::size_t channels, std::size_t outputs) {
  const std::size_t rows = kElements / channels;
  std::array<acl::Tensor, kScales.size()> tensors;
  acl_tune::Call call{.op = "add_mul_add", .parameters = {{"activation", acl_tune::Activation{"relu"}}}};
  std::vector<std::span<const std::byte>> read;
  std::vector<std::span<std::byte>> written;
  for (std::size_t i = 0; i < kInputs + outputs; ++i) {
    const bool is_coefficient = i == 2 || i == 3;
    acl::TensorInfo info(is_coefficient ? acl::TensorShape(channels) : acl::TensorShape(channels, rows), 1,
                         type.theirs, acl::QuantizationInfo(kScales[i], kZeroPoint));
    tensors[i].allocator()->init(info);
    tensors[i].allocator()->allocate();
    std::memset(tensors[i].buffer(), 0x3C, info.total_size());
    const std::span bytes(reinterpret_cast<std::byte*>(tensors[i].buffer()), info.total_size());
    acl_tune::Tensor tensor{{static_cast<std::int64_t>(channels)}, type.ours};
    if (!is_coefficient) tensor.shape.insert(tensor.shape.begin(), static_cast<std::int64_t>(rows));
    if (type.bytes == 1) tensor = {tensor.shape, type.ours, kScales[i], kZeroPoint};
    (i < kInputs ? call.inputs : call.outputs).push_back(tensor);
    if (i < kInputs) {
      read.emplace_back(bytes);
    } else {
      written.push_back(bytes);
    }
  }

  acl_tune::Operator ours = context.configure(call);
  acl::NEAddMulAdd theirs;
  theirs.configure(&tensors[0], &tensors[1], &tensors[2], &tensors[3], outputs == 2 ? &tensors[5] : nullptr,
                   &tensors[4], acl::ConvertPolicy::SATURATE, acl::ActivationFunction::RELU);
  const auto count = [&](const char* library, const std::function<void()>& run) {
    run();  // The first call binds symbols.
    getppid();
    run();
    getppid();
    std::printf("\ncounted %s %s %zu %zu %zu\n", library, type.name, channels, outputs, rows * channels);
    std::fflush(stdout);
  };
  count("acl-tune", [&] { ours.run(read, written); });
  count("ACL", [&] { theirs.run(); });
}

}  // namespace

int main() {
  acl::NEScheduler::get().set_num_threads(1);
  const acl_tune::Context context = acl_tune::Context::host({.threads = 1});
  for (const Type& type : kTypes) {
    compare(context, type, 256, 1);
    compare(context, type, 256, 2);
    compare(context, type, 58, 1);
    compare(context, type, 3, 1);
  }
}
