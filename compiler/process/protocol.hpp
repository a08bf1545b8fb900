#pragma once

// What the tool and its workers agree on.
namespace acl_tune {

/// The descriptor of a worker's connection to the tool.
inline constexpr int kWorkerSocket = 3;

/// What a worker is doing, which decides how long it may take.
enum class Stage { starting, building, launching, computing };

/// A worker answers each request with any number of stages, then `done` or `error`.
enum class Answer { started, stage, done, error };

/// The first value of each request.
enum class RequestKind { build, load_case, load_candidate, time, check, adopt, time_copy };

}  // namespace acl_tune
