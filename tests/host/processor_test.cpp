#include "runtime/host/processor.hpp"

#include <gtest/gtest.h>

#include <sstream>

namespace acl_tune {
namespace {

TEST(HostProcessor, ReadsX86) {
  const std::string core =
      "vendor_id\t: AuthenticAMD\ncpu family\t: 26\nmodel\t\t: 2\nmodel name\t: AMD EPYC \n\n";
  std::istringstream text(core + core);
  const Processor processor = read_processor(text);
  EXPECT_EQ(processor.vendor, "AuthenticAMD");
  EXPECT_EQ(processor.name, "AMD EPYC");
  EXPECT_EQ(processor.cores, "26/2");
}

TEST(HostProcessor, ListsEachKindOfArmCoreOnce) {
  const std::string little = "CPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: 0xd05\n\n";
  const std::string big = "CPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: 0xd0b\n\n";
  std::istringstream text(little + little + big + big + "Serial\t\t: 0123\n");
  EXPECT_EQ(read_processor(text).cores, "0x41/0xd05+0x41/0xd0b");
}

}  // namespace
}  // namespace acl_tune
