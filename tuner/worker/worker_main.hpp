#pragma once

#include <filesystem>
#include <string>

namespace acl_tune {

/// The life of a worker process: it builds, times and checks whatever the tool asks for.
[[noreturn]] void run_worker(const std::string& device_id, const std::filesystem::path& folder);

}  // namespace acl_tune
