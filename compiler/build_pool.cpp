#include "compiler/build_pool.hpp"

#include <utility>
#include <vector>

namespace acl_tune {
namespace {

/// Compilers leak, so a worker is replaced after this many programs.
constexpr std::size_t kProgramsPerWorker = 100;

/// A candidate's launches in a builder only save time, so they are not worth a long wait.
constexpr double kCandidateShareOfTimeout = 0.5;

}  // namespace

Outcome outcome_of(const Reply& reply) {
  if (reply.kind == Reply::Kind::crashed) return Outcome::crashed;
  if (reply.kind == Reply::Kind::timed_out) return Outcome::timed_out;
  return reply.stage == Stage::building ? Outcome::build_failed : Outcome::launch_failed;
}

BuildPool::BuildPool(WorkerSite& site) : timeout_(site.options().timeout) {
  for (std::size_t i = 0; i < site.options().jobs; ++i) slots_.emplace_back(site);
}

BuildPool::~BuildPool() {
  for (const Slot& slot : slots_) slot.worker.kill();
}

void BuildPool::submit(BuildJob job, Callback done) {
  waiting_.push_back({std::move(job), std::move(done)});
  dispatch();
}

void BuildPool::dispatch() {
  for (Slot& slot : slots_) {
    if (slot.task || waiting_.empty()) continue;
    const BuildJob& job = waiting_.front().job;
    const double share = job.purpose == Purpose::candidate ? kCandidateShareOfTimeout : 1;
    slot.worker.send(build_request(job), Stage::building, share * timeout_, job.variants.size());
    slot.task = std::move(waiting_.front());
    waiting_.pop_front();
  }
}

void BuildPool::wait() {
  while (true) {
    dispatch();
    std::vector<Worker*> busy;
    for (Slot& slot : slots_) {
      if (slot.task) busy.push_back(&slot.worker);
    }
    if (busy.empty()) return;
    Worker::await_any(busy);
    for (Slot& slot : slots_) {
      if (!slot.task) continue;
      std::optional<Reply> reply = slot.worker.take_reply();
      if (!reply) continue;
      // A failed launch can leave the context unusable.
      const bool spoilt = reply->kind != Reply::Kind::done && reply->stage != Stage::building;
      if (spoilt || ++slot.served % kProgramsPerWorker == 0) slot.worker.stop();
      Task task = std::move(*slot.task);
      slot.task.reset();
      conclude(std::move(task), std::move(*reply));
    }
  }
}

void BuildPool::drop_candidates() {
  std::erase_if(waiting_, [](const Task& task) { return task.job.purpose == Purpose::candidate; });
  for (Slot& slot : slots_) {
    if (!slot.task || slot.task->job.purpose != Purpose::candidate) continue;
    slot.worker.stop();
    slot.task.reset();
  }
}

void BuildPool::conclude(Task task, Reply reply) {
  const std::vector<Variant>& variants = task.job.variants;
  BuildResult result{.program = {variants}};
  if (reply.kind == Reply::Kind::done) {
    result.program.binary = reply.body.read<std::string>();
    result.program.fallback_binary = reply.body.read<std::string>();
    result.detail = task.trouble + reply.body.read<std::string>();
  } else if (task.job.purpose == Purpose::candidate && reply.stage != Stage::building) {
    result.launch_failed = true;
  } else if (variants.size() > 1) {
    const auto middle = variants.begin() + std::ssize(variants) / 2;
    waiting_.push_front({task.job.only({middle, variants.end()}), task.done});
    waiting_.push_front({task.job.only({variants.begin(), middle}), task.done});
    return;
  } else if (task.job.purpose == Purpose::native && reply.stage != Stage::building) {
    task.trouble =
        "the driver's plain binary is stored for " + variants.front().label() + ": " + reply.failure.message;
    task.job.purpose = Purpose::plain;
    waiting_.push_front(std::move(task));
    return;
  } else {
    result.failure = outcome_of(reply);
    result.detail = reply.failure.message;
  }
  task.done(result);
}

}  // namespace acl_tune
