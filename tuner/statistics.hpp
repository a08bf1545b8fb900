#pragma once

#include <span>
#include <vector>

#include "runtime/cache/records.hpp"

namespace acl_tune {

/// `values` must not be empty.
double median(std::span<const double> values);

/// The median with a 95% interval that assumes nothing about the distribution. Below six samples the
/// interval is their range; with none, all is zero.
Timing summarize(std::vector<double> samples);

/// The same for the ratios of samples that were taken in turn, which a drifting clock does not move.
Timing paired_ratio(std::span<const double> over, std::span<const double> under);

}  // namespace acl_tune
