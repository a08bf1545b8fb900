#include "tests/host/harness.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <thread>

#include "runtime/core/error.hpp"
#include "runtime/host/problem.hpp"
#include "runtime/operators/catalog.hpp"

namespace acl_tune::test {
namespace {

class GuardedMemory {
 public:
  GuardedMemory(std::size_t size, Placement placement) : size_(size) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t usable = (size + placement.gap + page - 1) / page * page;
    mapped_ = usable + 2 * page;
    pages_ = static_cast<std::byte*>(mmap(nullptr, mapped_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (pages_ == MAP_FAILED || (usable > 0 && mprotect(pages_ + page, usable, PROT_READ | PROT_WRITE) != 0))
      throw std::bad_alloc();
    data_ = pages_ + page + (placement.at_end ? usable - size - placement.gap : placement.gap);
  }
  ~GuardedMemory() { munmap(pages_, mapped_); }
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::size_t size_;
  std::size_t mapped_;
  std::byte* pages_;
  std::byte* data_;
};

/// Unlike a pool's, these threads do not spin between calls, which would starve tests that run beside this
/// one.
void run_on_new_threads(Scheduler::Task task, void* argument, std::size_t count) {
  std::vector<std::jthread> threads(count);
  for (std::size_t i = 0; i < count; ++i) threads[i] = std::jthread(task, argument, i);
}

Tensor tensor(DataType type, const Shape& shape, float scale, int unsigned_zero_point) {
  Tensor result{shape, type};
  if (info(type).is_quantized) result.scale = scale;
  if (type == DataType::qasymm8) result.zero_point = unsigned_zero_point;
  if (type == DataType::qasymm8_signed) result.zero_point = unsigned_zero_point - 128;
  return result;
}

OperationPtr operation_of(const Call& call) {
  return call.op == "copy" ? copy_operation() : find_builtin(call.op);
}

}  // namespace

Call add_mul_add(DataType type, const Shape& shape, bool with_sum) {
  const Shape channels = {shape.back()};
  Call call{"add_mul_add",
            {tensor(type, shape, 0.1F, 110), tensor(type, shape, 0.2F, 140),
             tensor(type, channels, 0.003F, 55), tensor(type, channels, 0.02F, 120)},
            {tensor(type, shape, 0.09F, 100)}};
  if (with_sum) call.outputs.push_back(tensor(type, shape, 0.24F, 139));
  return call;
}

Call dequantize(DataType type, const Shape& shape) {
  return {"dequantize", {tensor(type, shape, 0.037F, 101)}};
}

Call copy(const Shape& shape) { return {"copy", {{shape, DataType::u8}}}; }

Call completed(const Call& call) { return operation_of(call)->complete(call); }

Choice choice_of(simd::Target target, int unroll, int threads, int block, bool stream) {
  return Choice()
      .set("target", name(target))
      .set("unroll", unroll)
      .set("threads", threads)
      .set("block", block)
      .set("stream", stream ? 1 : 0);
}

Scratch make_scratch(const Call& call, std::uint64_t seed) {
  return {*operation_of(call), call, Fill::awkward, seed};
}

std::vector<Bytes> run_guarded(const Call& call, const Choice& choice, const Scratch& scratch,
                               Placement placement) {
  const std::optional<Plan> plan = host_problem(call)->plan(choice, kFourThreads);
  if (!plan) fail(Code::internal, "the choice {} was refused", choice.text());
  std::vector<Bytes> buffers = scratch.buffers();
  std::deque<GuardedMemory> memory;
  std::vector<void*> addresses;
  for (const std::size_t buffer : scratch.buffer_of_tensor()) {
    if (buffer == memory.size()) {
      const std::size_t i = addresses.size();
      const std::size_t inputs = call.inputs.size();
      memory.emplace_back(buffer_bytes(i < inputs ? call.inputs[i] : call.outputs[i - inputs]), placement);
      std::copy_n(buffers[buffer].data(), memory.back().size(), memory.back().data());
    }
    addresses.push_back(memory.at(buffer).data());
  }
  const GuardedMemory workspace(static_cast<std::size_t>(plan->workspace_bytes), placement);
  plan->host_task(addresses, workspace.data(), {kFourThreads.compute_units, run_on_new_threads});
  for (std::size_t i = 0; i < buffers.size(); ++i)
    std::copy_n(memory[i].data(), memory[i].size(), buffers[i].data());
  return buffers;
}

std::string find_error(const Call& call, const Choice& choice, Placement placement, std::uint64_t seed) {
  const Call complete = completed(call);
  const Scratch scratch = make_scratch(complete, seed);
  const std::optional<std::string> error =
      scratch.find_error(run_guarded(complete, choice, scratch, placement));
  return error ? fmt::format("{} with {}: {}", host_problem(complete)->key().text(), choice.text(), *error)
               : "";
}

}  // namespace acl_tune::test
