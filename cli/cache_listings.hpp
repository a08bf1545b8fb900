#pragma once

#include <string>
#include <vector>

#include "compiler/maintenance/coverage.hpp"

// What 'cache info' and 'cache check' print.
namespace acl_tune::cli {

std::string info_text(Cache& cache);
std::string info_json(Cache& cache);

std::string coverage_text(const std::vector<DeviceCoverage>& coverage);
std::string coverage_json(const std::vector<DeviceCoverage>& coverage);

}  // namespace acl_tune::cli
