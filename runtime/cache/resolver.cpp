#include "runtime/cache/resolver.hpp"

#include <atomic>
#include <deque>

#include "runtime/cache/lookup.hpp"
#include "runtime/cache/program_pool.hpp"
#include "runtime/cache/writable_cache.hpp"
#include "runtime/core/error.hpp"
#include "runtime/core/text.hpp"
#include "runtime/opencl/program.hpp"

namespace acl_tune {

using Misses = std::vector<std::string>;

struct Resolver::State {
  State(cl::Context context_in, cl::Device device_in, DeviceInfo info_in, const Options& options)
      : context(std::move(context_in)),
        device(std::move(device_in)),
        info(std::move(info_in)),
        strict(options.strict),
        untuned(options.untuned),
        log(options.log) {
    if (!options.writable_cache.empty()) open_writable(options);
    if (!options.cache.empty()) open_shipped(options.cache);
    if (options.cache_bytes.data() != nullptr) open_shipped(options.cache_bytes);
    report(unusable_caches);
  }

  void add_view(Cache cache, Origin origin) {
    views.push_back(&view_storage.emplace_back(caches.emplace_back(std::move(cache)), info.identity, origin));
  }

  void open_writable(const Options& options) {
    std::error_code ignored;
    const Status status = to_status([&] {
      if (std::filesystem::equivalent(options.writable_cache, options.cache, ignored)) {
        reject("it is the shipped cache, which is never written");
      }
      writable.emplace(options.writable_cache, options.writable_cache_limit);
      if (auto cache = writable->open_to_read()) add_view(std::move(*cache), Origin::writable_cache);
    });
    if (!status.ok()) unusable_caches.push_back("the writable cache is not used: " + status.message);
  }

  template <typename Source>
  void open_shipped(const Source& source) {
    try {
      add_view(Cache::open_to_read(source), Origin::shipped_cache);
    } catch (const Damage& damage) {
      unusable_caches.emplace_back(damage.what());
    } catch (const Error& error) {
      if (error.code() != Code::io) throw;
      unusable_caches.emplace_back(error.what());  // The storage has gone bad.
    }
  }

  void report(const Misses& misses) {
    if (!log || misses.empty()) return;
    const std::lock_guard lock(log_mutex);
    for (const std::string& miss : misses) log(miss);
  }

  cl::Program load(CacheView& view, const std::string& id) {
    return programs.get(view.name() + id, [&] {
      const std::optional<std::string> binary = view.blob(id);
      if (!binary) fail(Code::bad_cache, "it is damaged");
      return load_program(context, device, *binary);
    });
  }

  cl::Program build(const Variant& variant, Misses& misses) {
    return programs.get(variant.key(), [&] {
      cl::Program program = build_program(context, device, {&variant, 1});
      ++source_builds;
      const Status stored = to_status([&] {
        if (writable) writable->store(info, {{variant}, program_binary(program, device)});
      });
      if (!stored.ok()) misses.push_back("the new binary was not kept for the next start: " + stored.message);
      return program;
    });
  }

  template <typename GetProgram>
  Status prepare(const Plan& plan, Resolution& resolution, GetProgram get_program) const {
    return to_status([&] {
      resolution.program = get_program();
      resolution.executable.emplace(context, device, resolution.program, plan);
    });
  }

  /// `failure` receives the reason for any verdict but acceptance.
  Verdict attempt(const Candidate& candidate, Resolution& resolution, Misses& misses, Status& failure) {
    if (info.limits.kind == DeviceKind::host) return Verdict::accepted;
    const Plan& plan = candidate.plan;
    if (!candidate.binary) {
      failure = prepare(plan, resolution, [&] { return build(plan.variant, misses); });
      if (!failure.ok()) misses.push_back(failure.message);
      return verdict(failure);
    }
    return attempt_stored(plan, *candidate.binary, resolution, misses, failure);
  }

  Verdict attempt_stored(const Plan& plan, StoredBinary stored, Resolution& resolution, Misses& misses,
                         Status& failure) {
    CacheView& view = *stored.view;
    for (const std::string_view column : {"binary", "fallback"}) {
      const std::string& id = (*stored.row)[column];
      if (id.empty()) continue;
      failure = prepare(plan, resolution, [&] { return load(view, id); });
      if (failure.ok()) return Verdict::accepted;
      if (const auto newer = failure.code == Code::bad_cache ? view.replacement(*stored.row) : std::nullopt) {
        return attempt_stored(plan, {&view, &*newer}, resolution, misses, failure);
      }
      misses.push_back(fmt::format("the {} of '{}' in {} cannot run: {}", column, plan.variant.label(),
                                   view.name(), failure.message));
      if (verdict(failure) == Verdict::group_too_large) return Verdict::group_too_large;
    }
    return Verdict::binary_unusable;
  }

  static Verdict verdict(const Status& status) {
    if (status.ok()) return Verdict::accepted;
    return status.code == Code::unsupported ? Verdict::group_too_large : Verdict::binary_unusable;
  }

  [[nodiscard]] Origin origin(const Candidate& candidate) const {
    if (info.limits.kind == DeviceKind::host) return Origin::host;
    return candidate.binary ? candidate.binary->view->origin() : Origin::source;
  }

  [[noreturn]] void give_up(const Problem& problem, const Misses& misses, const Status& failure) const {
    const bool miss = strict && info.limits.kind != DeviceKind::host && failure.code != Code::out_of_memory;
    const Code code = miss ? Code::cache_miss : failure.ok() ? Code::unsupported : failure.code;
    fail(code, "{} '{}' on {}:\n  {}", miss ? "strict mode has no usable binary for" : "nothing can run",
         problem.key().text(), info.identity.device_name, join(misses, "\n  "));
  }

  cl::Context context;
  cl::Device device;
  DeviceInfo info;
  bool strict;
  bool untuned;
  std::function<void(std::string_view)> log;
  std::recursive_mutex log_mutex;  ///< The callback need not be thread-safe, and may itself configure.

  std::deque<Cache> caches;
  std::deque<CacheView> view_storage;
  std::vector<CacheView*> views;
  Misses unusable_caches;
  std::optional<WritableCache> writable;
  ProgramPool programs;
  std::atomic<std::size_t> source_builds = 0;
};

Resolver::Resolver(cl::Context context, cl::Device device, DeviceInfo info, const Options& options)
    : state_(std::make_unique<State>(std::move(context), std::move(device), std::move(info), options)) {}

Resolver::~Resolver() = default;

Resolution Resolver::resolve(const Problem& problem, std::uint64_t workspace_limit) {
  State& state = *state_;
  // Without a writable cache, an old driver's winner would be rebuilt at every start.
  const Request request{.workspace_limit = workspace_limit,
                        .untuned = state.untuned,
                        .may_compile = !state.strict,
                        .may_rebuild = !state.strict && state.writable.has_value()};
  Resolution resolution;
  Status failure;
  Finding found = look_up(state.views, state.info.limits, problem, request,
                          [&](const Candidate& candidate, Misses& misses) {
                            return state.attempt(candidate, resolution, misses, failure);
                          });
  state.report(found.misses);
  if (!found.misses.empty()) {
    found.misses.insert(found.misses.begin(), state.unusable_caches.begin(), state.unusable_caches.end());
  }
  if (!found.accepted) state.give_up(problem, found.misses, failure);
  Candidate& accepted = *found.accepted;
  resolution.selection = {accepted.match, state.origin(accepted), accepted.choice.text(),
                          std::move(found.misses)};
  resolution.plan = std::move(accepted.plan);
  return resolution;
}

std::optional<std::string> Resolver::description(std::string_view name) {
  for (CacheView* view : state_->views) {
    if (std::optional<std::string> text = view->description(name)) return text;
    state_->report(view->damage());
  }
  return std::nullopt;
}

std::size_t Resolver::source_builds() const { return state_->source_builds; }

}  // namespace acl_tune
