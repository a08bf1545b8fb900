#include "tuner/worker/worker_main.hpp"

#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "compiler/builder.hpp"
#include "compiler/process/serve.hpp"
#include "compiler/session.hpp"
#include "runtime/core/error.hpp"
#include "tuner/custom/kernel_examiner.hpp"
#include "tuner/measure/copy.hpp"
#include "tuner/measure/spread_threads.hpp"
#include "tuner/race.hpp"
#include "tuner/worker/examiner.hpp"

namespace acl_tune {
namespace {

/// Of a case that moves more, the buffers for timing, checking and copying take turns in memory.
constexpr std::int64_t kLargeCase = 64 << 20;

/// The case being tuned. Its buffers are made when they are needed.
struct LoadedCase {
  Case item;
  std::unique_ptr<Problem> problem;
  std::map<Choice, Sampler> candidates;
  std::unique_ptr<Rig> rig;
  std::unique_ptr<Examiner> examiner;
  std::unique_ptr<KernelExaminer> kernel_examiner;

  void make_room() {
    // A user's kernel is checked as often as it is timed.
    if (bytes_moved(item.call) <= kLargeCase || item.operation->description() != nullptr) return;
    rig.reset();
    examiner.reset();
  }
};

class Handler {
 public:
  Handler(const OpenDevice& device, std::filesystem::path folder)
      : device_(device),
        folder_(std::move(folder)),
        runners_(device),
        copier_(runners_),
        builder_(device, [this](const cl::Program& program, const Variant& variant, const Use& use) {
          check_variant(runners_, program, variant, use);
        }) {}

  Message answer(Message& request) {
    const Sampler* settled = std::exchange(settled_, nullptr);
    switch (request.read<RequestKind>()) {
      case RequestKind::build:
        return builder_.build(read_build_job(request));
      case RequestKind::load_case:
        return load_case(request);
      case RequestKind::load_candidate:
        return load_candidate(request);
      case RequestKind::time:
        return time(request, settled);
      case RequestKind::check:
        return check(request);
      case RequestKind::adopt:
        return adopt(request);
      case RequestKind::time_copy:
        return time_copy(request);
    }
    fail(Code::internal, "a worker was sent an unknown request");
  }

 private:
  Rig& rig() {
    if (!loaded_.rig) {
      announce(Stage::computing);
      loaded_.make_room();
      loaded_.rig = loaded_.item.operation->description() != nullptr
                        ? std::make_unique<Rig>(device_, loaded_.item, kernel_examiner().scratch())
                        : std::make_unique<Rig>(device_, loaded_.item);
      announce(Stage::launching);
    }
    return *loaded_.rig;
  }

  Message load_case(Message& request) {
    loaded_ = {parse_case(request.read<std::string>())};
    loaded_.problem = problem_of(loaded_.item, device_.info.limits);
    runners_.release_workspace();
    rig();
    return Message::of("");  // No error.
  }

  Message load_candidate(Message& request) {
    const Choice choice = read_choice(request);
    const std::vector<Variant> variants = read_variants(request);
    const auto binary = request.read<std::string>();
    const std::optional<Plan> plan = loaded_.problem->plan(choice, device_.info.limits);
    if (!plan) fail(Code::unsupported, "it is not a legal choice here");
    const cl::Program program = device_.is_host() ? cl::Program() : builder_.program(variants, binary);
    loaded_.candidates.insert_or_assign(choice, Sampler(telling_refusals(runners_.make(*plan, program))));
    return {};
  }

  /// A launch that the driver turns down, and after which the queue still works, need not cost the worker.
  [[nodiscard]] Runner telling_refusals(Runner run) const {
    return [this, run = std::move(run)](const CallMemory& memory) {
      try {
        run(memory);
      } catch (const Error& error) {
        if (error.code() != Code::driver) throw;
        device_.finish();
        throw Error(Code::unsupported, error.what());
      }
    };
  }

  Message time(Message& request, const Sampler* settled) {
    Sampler& candidate = loaded_.candidates.at(read_choice(request));
    const auto seconds = request.read<double>();
    const auto settling = request.read<double>();
    candidate.warm_up(rig());
    const SpreadThreads spread(device_);
    if (settled != &candidate) candidate.settle(rig(), settling);
    if (settling > 0) settled_ = &candidate;
    return Message::of(candidate.sample(rig(), seconds));
  }

  KernelExaminer& kernel_examiner() {
    auto& examiner = loaded_.kernel_examiner;
    if (!examiner) examiner = std::make_unique<KernelExaminer>(runners_, loaded_.item, folder_ / "standard");
    return *examiner;
  }

  Runner runner_of(const Choice& choice) {
    return [&candidate = loaded_.candidates.at(choice)](const CallMemory& memory) {
      candidate.run_once(memory);
    };
  }

  /// Makes a candidate, or else the reference kernel, the standard of a user's kernel. Replies with the
  /// error.
  Message adopt(Message& request) {
    const auto error = request.read<bool>() ? kernel_examiner().adopt(runner_of(read_choice(request)))
                                            : kernel_examiner().adopt_reference_kernel();
    return Message::of(error.value_or(""));
  }

  /// Replies with the error, which is empty if there is none, then the standard or a user's kernel's time.
  Message check(Message& request) {
    const Runner run = runner_of(read_choice(request));
    if (loaded_.item.operation->description() != nullptr) {
      const auto error = kernel_examiner().find_error(run, request.read<bool>());
      return Message::of(error.value_or(""), kernel_examiner().microseconds());
    }
    if (!loaded_.examiner) {
      loaded_.make_room();
      loaded_.examiner = std::make_unique<Examiner>(runners_, loaded_.item);
    }
    const auto error = loaded_.examiner->find_error(run);
    return Message::of(error.value_or(""), loaded_.examiner->standard());
  }

  Message time_copy(Message& request) {
    loaded_.make_room();
    CopyRig copy = copier_.fastest(loaded_.item.call, request.read<bool>());
    const auto seconds = request.read<double>();
    const SpreadThreads spread(device_);
    copy.sampler.settle(copy.rig, kLongestSettling);
    Message reply;
    for (auto count = request.read<int>(); count > 0; --count)
      reply.write(copy.sampler.sample(copy.rig, seconds));
    return reply;
  }

  const OpenDevice& device_;
  std::filesystem::path folder_;
  PlanRunners runners_;
  Copier copier_;
  Builder builder_;
  LoadedCase loaded_;
  const Sampler* settled_ = nullptr;  ///< If the latest request left the caches to this one.
};

}  // namespace

void run_worker(const std::string& device_id, const std::filesystem::path& folder) {
  serve_requests(device_id, folder, [&](const OpenDevice& device) -> RequestHandler {
    return [handler = std::make_shared<Handler>(device, folder)](Message& request) {
      return handler->answer(request);
    };
  });
}

}  // namespace acl_tune
