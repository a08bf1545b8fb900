#include "tuner/worker/worker_bench.hpp"

#include <algorithm>
#include <utility>

#include "compiler/session.hpp"
#include "runtime/core/error.hpp"
#include "tuner/custom/standard.hpp"
#include "tuner/race.hpp"
#include "tuner/statistics.hpp"

namespace acl_tune {
namespace {

/// Drivers keep memory for each program and launch shape, so the timer is replaced now and then.
constexpr std::size_t kLoadsPerTimer = 4000;
constexpr std::size_t kLoadsPerCase = 512;

/// A call that takes this many times the slowest so far, and this share of the timeout, has hung.
constexpr double kHungSlowdown = 50;
constexpr double kHungShareOfTimeout = 0.25;
constexpr int kHangsThatCondemnASize = 2;

/// How long an abandoned call may go on. A new worker would have to fill its buffers again.
constexpr double kGraceSeconds = 0.3;

}  // namespace

WorkerBench::WorkerBench(const Device& device, WorkerSite& site, BuildPool& pool)
    : device_(device),
      site_(site),
      pool_(pool),
      timeout_(site.options().timeout),
      builds_(device.info, pool),
      timer_(site) {}

void WorkerBench::select(const Case& item, const Problem& problem) {
  timed_.clear();
  checked_us_.clear();
  fastest_us_ = kForever;
  if (std::exchange(problem_, &problem) == &problem) return;
  kernel_ = item.operation->description();
  standard_.clear();
  case_text_ = case_text(item);
  case_loaded_ = false;
  too_large_.clear();
  slowest_us_ = 0;
  builds_.resume_launching();
}

Plan WorkerBench::plan_of(const Choice& choice) const {
  std::optional<Plan> plan = problem_->plan(choice, device_.info.limits);
  if (!plan) throw CandidateFailure(Outcome::launch_failed, "it is not a legal choice on this device");
  return std::move(*plan);
}

double WorkerBench::effort(const Choice& choice) const {
  const auto plan = device_.is_host() ? std::nullopt : problem_->plan(choice, device_.info.limits);
  return plan ? builds_.effort(*plan) : 0;
}

void WorkerBench::order(const Choice& choice) {
  const auto plan = device_.is_host() ? std::nullopt : problem_->plan(choice, device_.info.limits);
  if (plan) builds_.order(*plan, {plan->variant.key(), case_text_, choice});
}

std::size_t WorkerBench::appetite() const { return std::clamp<std::size_t>(2 * pool_.jobs(), 4, 16); }

Message WorkerBench::call(const Message& request, Stage stage, double launch_seconds) {
  timer_.send(request, stage, launch_seconds);
  awaited_ = stage;
  Reply reply = timer_.await_reply();
  awaited_.reset();
  if (reply.kind == Reply::Kind::done) return std::move(reply.body);
  const bool refused = reply.failure.code == Code::unsupported;
  // After any other error the context may be unusable.
  if (!refused) timer_.stop();
  throw CandidateFailure(refused ? Outcome::launch_failed : outcome_of(reply), reply.failure.message);
}

void WorkerBench::load_case() {
  if (loads_ > kLoadsPerTimer || loaded_.size() > kLoadsPerCase) timer_.stop();
  if (!timer_.running()) loads_ = 0;
  if (case_loaded_ && timer_.running()) return;
  loaded_.clear();
  try {
    call(Message::of(RequestKind::load_case, case_text_), Stage::computing, timeout_);
  } catch (const CandidateFailure& failure) {
    throw SetupFailure(fmt::format("cannot set up its buffers: {}", failure.what()));
  }
  case_loaded_ = true;
}

void WorkerBench::load_candidate(const Choice& choice, const Plan& plan) {
  builds_.submit();
  load_case();
  pool_.wait();
  if (loaded_.contains(choice)) return;
  const auto program =
      device_.is_host() ? std::make_shared<const ProgramRecord>() : builds_.program(plan.variant);
  Message request = Message::of(RequestKind::load_candidate, choice.text());
  write_variants(request, program->variants);
  try {
    call(request.write(program->binary), Stage::building, timeout_);
  } catch (const CandidateFailure&) {
    if (timer_.running()) too_large_.insert(choice);  // Any other failure ends the worker.
    throw;
  }
  loaded_.insert(choice);
  ++loads_;
}

double WorkerBench::launch_limit(const Plan& plan) const {
  const bool predictable = slowest_us_ > 0 && builds_.launches_at_once(plan);
  return std::max(timeout_ * (predictable ? kHungShareOfTimeout : 1), kHungSlowdown * slowest_us_ / 1e6);
}

Message WorkerBench::run_candidate(const Choice& choice, const Message& request, Stage stage) {
  const Plan plan = plan_of(choice);
  // A built-in kernel that hangs is the driver's fault, and each further try of that size costs a timeout.
  const bool driver_to_blame = !plan.launches.empty() && plan.variant.family->batchable;
  const LocalSize size = driver_to_blame ? plan.launches.front().local : LocalSize{};
  if (driver_to_blame && hangs_[size] >= kHangsThatCondemnASize && !sound_sizes_.contains(size)) {
    throw CandidateFailure(Outcome::timed_out, "not run, since others with this local size have hung");
  }
  // At a size that has worked, one timeout is more likely a machine that stalled.
  bool may_have_stalled = driver_to_blame && sound_sizes_.contains(size);
  while (true) {
    const bool alone = !timer_.running() || loads_ <= loaded_.count(choice);
    load_candidate(choice, plan);
    try {
      Message reply = call(request, stage, launch_limit(plan));
      sound_sizes_.insert(size);
      return reply;
    } catch (const CandidateFailure& failure) {
      if (failure.outcome == Outcome::timed_out && std::exchange(may_have_stalled, false)) continue;
      if (failure.outcome == Outcome::timed_out) ++hangs_[size];
      // An earlier candidate may have damaged the worker, so a crash counts only in a fresh one.
      if (failure.outcome != Outcome::crashed || alone) throw;
    }
  }
}

double WorkerBench::time(const Choice& choice, Batch batch) {
  const Message request = Message::of(RequestKind::time, choice.text(), batch.seconds, batch.settling);
  // The call that was checked may have shown already that this one is far too slow.
  const auto checked = checked_us_.extract(choice);
  const double microseconds = checked && is_outclassed(checked.mapped(), fastest_us_)
                                  ? checked.mapped()
                                  : run_candidate(choice, request, Stage::launching).read<double>();
  fastest_us_ = std::min(fastest_us_, microseconds);
  slowest_us_ = std::max(slowest_us_, microseconds);
  timed_.insert(choice);
  return microseconds;
}

void WorkerBench::prepare() {
  builds_.submit();
  load_case();
  if (kernel_ != nullptr && standard_.empty()) settle_kernel_standard();
}

void WorkerBench::settle_kernel_standard() {
  const auto adopt = [&](const std::optional<Choice>& choice) {
    if (choice) return void(examine(*choice, Message::of(RequestKind::adopt, true, choice->text())));
    const auto error =
        call(Message::of(RequestKind::adopt, false), Stage::computing, timeout_).read<std::string>();
    if (!error.empty()) throw CandidateFailure(Outcome::wrong_result, error);
  };
  const auto compare = [&](const Choice& choice) {
    examine(choice, Message::of(RequestKind::check, choice.text(), false));
  };
  try {
    standard_ = settle_standard(*kernel_, *problem_, device_.info.limits,
                                {[&](const Choice& choice) { order(choice); }, adopt, compare});
  } catch (const Error& error) {
    throw SetupFailure(error.what());
  }
}

std::string WorkerBench::check(const Choice& choice) {
  prepare();
  // One that is checked after it was timed is about to win, so a race in it gets many chances to show.
  Message reply = examine(choice, Message::of(RequestKind::check, choice.text(), timed_.contains(choice)));
  if (kernel_ == nullptr) return reply.read<std::string>();
  if (!timed_.contains(choice) && builds_.launches_at_once(plan_of(choice)))
    checked_us_[choice] = reply.read<double>();
  return standard_;
}

Message WorkerBench::examine(const Choice& choice, const Message& request) {
  Message reply = run_candidate(choice, request, Stage::computing);
  const auto error = reply.read<std::string>();
  if (error.empty()) return reply;
  // On a processor, its stray writes may have hit the worker itself.
  if (device_.info.limits.kind != DeviceKind::gpu) timer_.stop();
  throw CandidateFailure(Outcome::wrong_result, error);
}

void WorkerBench::drop_reply(Stage stage) {
  try {
    Reply reply = timer_.await_reply();
    // The reply to what begins with computing begins with an error, after which the worker may be damaged.
    const bool sound = reply.kind == Reply::Kind::done &&
                       (stage != Stage::computing || reply.body.read<std::string>().empty());
    if (!sound) timer_.stop();
  } catch (const Stopped&) {
    timer_.stop();
  }
}

bool WorkerBench::finish_by(double end, const std::function<void()>& work) {
  const Deadline deadline = site_.options().deadline;
  site_.set_deadline(std::min(end, deadline.at));
  bool finished = true;
  try {
    work();
  } catch (const Stopped&) {
    finished = false;
    pool_.drop_candidates();
    site_.set_deadline(seconds_now() + std::min(kGraceSeconds, deadline.remaining() / 4));
    if (const std::optional<Stage> stage = std::exchange(awaited_, std::nullopt)) drop_reply(*stage);
  } catch (...) {
    site_.set_deadline(deadline.at);
    throw;
  }
  site_.set_deadline(deadline.at);
  if (!finished) deadline.throw_if_passed();
  return finished;
}

Timing WorkerBench::time_copy() {
  constexpr int kSamples = 7;
  constexpr double kBatchSeconds = 2e-3;
  // The copy kernels would try the sizes that hang.
  copy_kernels_ &= std::ranges::all_of(hangs_, [](const auto& size) { return size.second == 0; });
  load_case();
  pool_.wait();
  try {
    Message reply = call(Message::of(RequestKind::time_copy, copy_kernels_, kBatchSeconds, kSamples),
                         Stage::launching, std::max(timeout_, kHungSlowdown * slowest_us_ / 1e6));
    std::vector<double> samples(kSamples);
    for (double& sample : samples) sample = reply.read<double>();
    return summarize(std::move(samples));
  } catch (const CandidateFailure&) {
    return std::exchange(copy_kernels_, false) ? time_copy() : Timing{};
  }
}

}  // namespace acl_tune
