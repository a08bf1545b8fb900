#pragma once

#include <CL/cl_icd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "tests/fault_driver/script.hpp"

namespace acl_tune::fault {

/// The installed driver's own functions.
extern cl_icd_dispatch real;

/// Facts about the driver's objects, which any thread may read and change.
template <typename Handle, typename Facts>
class Registry {
 public:
  Facts get(Handle handle) {
    const std::lock_guard lock(mutex_);
    const auto found = facts_.find(handle);
    return found == facts_.end() ? Facts{} : found->second;
  }
  void set(Handle handle, Facts facts) {
    const std::lock_guard lock(mutex_);
    facts_[handle] = std::move(facts);
  }

 private:
  std::mutex mutex_;
  std::map<Handle, Facts> facts_;
};

struct ProgramFacts {
  std::shared_ptr<const std::string> source;
  std::string from;
  bool has_kernels = false;
};

struct KernelFacts {
  std::string name;
  ProgramFacts program;
  int modifier = 0;
  std::map<cl_uint, cl_mem> pointers;  ///< Arguments that have the size of a buffer handle.
};

struct EventFacts {
  std::optional<std::pair<cl_ulong, cl_ulong>> span;  ///< Scripted start and end.
};

// Never destroyed, since applications release objects while they exit.
inline auto& programs = *new Registry<cl_program, ProgramFacts>;
inline auto& kernels = *new Registry<cl_kernel, KernelFacts>;
inline auto& events = *new Registry<cl_event, EventFacts>;

/// What the conditions of a rule are compared with.
struct Subject {
  std::string call;
  KernelFacts kernel;  ///< Only its program, for a call about a program.
  std::optional<Extent> local;
  std::string note;  ///< More for the log.
};

/// The merged words of the rules that apply to the call which this thread is in. Empty outside any call.
inline thread_local const Rule* current_effects = nullptr;

/// Logs the call and merges the rules that it meets.
Rule effects_on(const Subject& subject);
std::optional<std::string> word(std::string_view key);
double number(std::string_view key, double fallback);
/// The values of a key in all rules.
std::vector<std::string> all_words(std::string_view key);
void write_log(const std::string& line);

/// Answers a clGet...Info call.
cl_int answer(const void* value, std::size_t size, std::size_t room, void* out, std::size_t* size_out);

/// All that names the device and its driver, as scripted.
std::string identity();
/// Whether a binary is "own", "foreign", a "stub" or "unknown".
std::string binary_kind(std::string_view binary);

// Each replaces some entries of the table by functions that follow the script.
void script_device(cl_icd_dispatch& table);
void script_programs(cl_icd_dispatch& table);
void script_launches(cl_icd_dispatch& table);

/// Scripted time: returns when a launch of this length starts, in nanoseconds.
cl_ulong schedule(cl_ulong duration);
/// The length of the launch at hand, if it is scripted.
std::optional<cl_ulong> scripted_duration();
void wait_for_scripted_time();

}  // namespace acl_tune::fault
