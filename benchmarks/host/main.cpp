// Times a workload's add_mul_add cases on the host beside the peers that were found, on the same buffers.
// usage: host_benchmark WORKLOAD [CACHE]

#include <acl_tune/context.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <numeric>
#include <thread>

#include "benchmarks/host/peers.hpp"
#include "runtime/core/error.hpp"
#include "runtime/formats/workload.hpp"
#include "runtime/host/device.hpp"
#include "tuner/reference/scratch.hpp"
#include "tuner/reference/view.hpp"

namespace acl_tune::benchmark {

std::vector<double> Work::real_input(std::size_t index) const {
  const Tensor& tensor = call.inputs[index];
  std::vector<double> values = reference::decode(tensor.dtype, inputs[index]);
  for (double& value : values) value = (value - tensor.zero_point) * tensor.scale.value_or(1);
  return values;
}

namespace {

using namespace std::chrono_literals;

struct Contender {
  std::string name;
  Runner run;
  std::vector<double> times_us;

  /// After a pause, in which the other contenders' threads stop spinning.
  void measure() {
    constexpr int kBatches = 7;
    std::this_thread::sleep_for(100ms);
    time_batch();
    for (int batch = 0; batch < kBatches; ++batch) times_us.push_back(time_batch());
    std::ranges::sort(times_us);
  }

  [[nodiscard]] double quartile(std::size_t number) const { return times_us[times_us.size() * number / 4]; }

 private:
  double time_batch() const {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    for (int calls = 1;; ++calls) {
      run();
      const std::chrono::duration<double, std::micro> elapsed = Clock::now() - start;
      if (elapsed > 5ms) return elapsed.count() / calls;
    }
  }
};

/// Every buffer starts on a cache line, as a framework's do, and has room for XNNPACK to read past its end.
Work place(const Case& item, std::vector<Bytes>& memory) {
  constexpr std::size_t kLine = 64;
  const Scratch scratch(*item.operation, item.call, Fill::timing, 1);
  Work work{item.call};
  for (const Bytes& image : scratch.buffers()) {
    const std::size_t inputs = work.inputs.size();
    const bool is_input = inputs < item.call.inputs.size();
    const Tensor& tensor = is_input ? item.call.inputs[inputs] : item.call.outputs[work.outputs.size()];
    const std::size_t size = buffer_bytes(tensor);
    std::size_t space = size + 2 * kLine;
    void* start = memory.emplace_back(space).data();
    const std::span buffer(static_cast<std::byte*>(std::align(kLine, size, start, space)), size);
    std::copy_n(image.begin(), size, buffer.begin());
    if (is_input) {
      work.inputs.emplace_back(buffer);
    } else {
      work.outputs.push_back(buffer);
    }
  }
  return work;
}

std::vector<Contender> contenders(const Work& work, Operator& ours, [[maybe_unused]] pthreadpool_t pool) {
  std::vector<Contender> result = {{"acl-tune", [&] { ours.run(work.inputs, work.outputs); }}};
  [[maybe_unused]] const auto add = [&](const std::string& name, const auto& make_runner) {
    const Status status = to_status([&] { result.push_back({name, make_runner()}); });
    if (!status.ok()) fmt::print("  {:9} {}\n", name, status.message);
  };
#ifdef WITH_XNNPACK
  add("XNNPACK", [&] { return xnnpack_runner(work, pool); });
#endif
#ifdef WITH_DNNL
  add("oneDNN", [&] { return onednn_runner(work); });
#endif
  return result;
}

/// The first stored values of the result, from an output that was wiped beforehand.
std::vector<double> sample_result(const Work& work, const Runner& run) {
  const std::span<std::byte> sample =
      work.outputs[0].first(std::min<std::size_t>(work.outputs[0].size(), 1 << 20));
  std::ranges::fill(sample, std::byte{0x55});
  run();
  return reference::decode(work.call.outputs[0].dtype, sample);
}

double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::ranges::max,
                               [](double x, double y) { return std::abs(x - y); });
}

void require_plain_add_mul_add(const Case& item) {
  const auto is_plain = [](const Tensor& tensor) {
    return tensor.strides == dense_strides(tensor.shape) && tensor.offset == 0 && !tensor.alias;
  };
  const Call& call = item.call;
  if (call.op != "add_mul_add" || !std::ranges::all_of(call.inputs, is_plain) ||
      !std::ranges::all_of(call.outputs, is_plain) || call.inputs[2].dtype != call.inputs[0].dtype ||
      call.inputs[3].dtype != call.inputs[0].dtype) {
    reject("{}: the peers need add_mul_add on dense tensors of one type, not in place", item.name);
  }
}

void compare(const Workload& workload, const std::filesystem::path& cache) {
  constexpr int kRounds = 3;
  const auto threads = static_cast<std::size_t>(describe_host().limits.compute_units);
  const std::shared_ptr<pthreadpool> pool(pthreadpool_create(threads), pthreadpool_destroy);
  const Scheduler on_that_pool{threads, [&](Scheduler::Task task, void* argument, std::size_t count) {
                                 pthreadpool_parallelize_1d(pool.get(), task, argument, count, 0);
                               }};
  const Context context = Context::host({.cache = cache, .scheduler = on_that_pool});
  std::map<std::string, std::vector<double>> log_ratios;
  for (const Case& item : workload.cases) {
    require_plain_add_mul_add(item);
    fmt::print("{}\n", item.name);
    std::vector<Bytes> memory;
    const Work work = place(item, memory);
    Operator ours = context.configure(item.call);
    std::vector<Contender> all = contenders(work, ours, pool.get());
    for (int round = 0; round < kRounds; ++round) std::ranges::for_each(all, &Contender::measure);
    const std::vector<double> expected = sample_result(work, all[0].run);
    for (const Contender& contender : all) {
      const double ratio = contender.quartile(2) / all[0].quartile(2);
      log_ratios[contender.name].push_back(std::log(ratio));
      fmt::print("  {:9} {:9.1f} us (quartiles {:.1f} to {:.1f})  {:6.2f}x  results differ by {:.2g}\n",
                 contender.name, contender.quartile(2), contender.quartile(1), contender.quartile(3), ratio,
                 largest_difference(expected, sample_result(work, contender.run)));
    }
  }
  for (const auto& [name, logs] : log_ratios) {
    fmt::print("{}: geometric mean {:.2f}x over {} cases, {} threads\n", name,
               std::exp(std::reduce(logs.begin(), logs.end()) / static_cast<double>(logs.size())),
               logs.size(), threads);
  }
}

}  // namespace
}  // namespace acl_tune::benchmark

int main(int count, char** arguments) {
  using namespace acl_tune;
  const Status status = to_status([&] {
    if (count != 2 && count != 3) reject("usage: host_benchmark WORKLOAD [CACHE]");
    benchmark::compare(read_workload(arguments[1]), count == 3 ? arguments[2] : "");
  });
  if (!status.ok()) std::fprintf(stderr, "%s\n", status.message.c_str());
  return status.ok() ? 0 : 1;
}
