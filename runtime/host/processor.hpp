#pragma once

#include <iosfwd>
#include <string>

namespace acl_tune {

struct Processor {
  std::string vendor;
  std::string name;
  std::string cores;  ///< The kinds of core, by number: virtual machines and boards often share one name.
};

/// Reads text in the form of Linux's /proc/cpuinfo, for x86 or Arm.
Processor read_processor(std::istream& cpuinfo);

}  // namespace acl_tune
