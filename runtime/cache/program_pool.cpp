#include "runtime/cache/program_pool.hpp"

namespace acl_tune {

cl::Program ProgramPool::get(const std::string& key, const std::function<cl::Program()>& make) {
  std::unique_lock pool_lock(mutex_);
  Entry& entry = entries_[key];
  pool_lock.unlock();

  const std::lock_guard lock(entry.mutex);
  if (!entry.failure.ok()) throw Error(entry.failure.code, entry.failure.message);
  try {
    if (entry.program() == nullptr) entry.program = make();
  } catch (const Error& error) {
    if (error.code() != Code::out_of_memory) entry.failure = {error.code(), error.what()};
    throw;
  }
  return entry.program;
}

}  // namespace acl_tune
