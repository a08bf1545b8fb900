#pragma once

#include <string_view>

#include "compiler/maintenance/export.hpp"

namespace acl_tune {

/// Every trial in T4, the format in which Kernel Tuner and KTT exchange results. Each also names its device
/// and problem. `device` is as for matching_devices(); `case_name`, unless empty, picks one tuned case.
void export_t4(Cache& cache, std::string_view device, std::string_view case_name, const TextSink& write);

}  // namespace acl_tune
