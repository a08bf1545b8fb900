#include <fmt/core.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "compiler/device.hpp"

namespace acl_tune::cli {
namespace {

std::string kind_name(DeviceKind kind) {
  return kind == DeviceKind::gpu ? "gpu" : kind == DeviceKind::cpu ? "cpu" : "host";
}

std::string as_json(const std::vector<Device>& devices, const std::string& default_id) {
  Json list = Json::array();
  for (const Device& device : devices) {
    const auto& [identity, limits] = device.info;
    list.push_back({{"id", device.id},
                    {"name", identity.device_name},
                    {"default", device.id == default_id},
                    {"kind", kind_name(limits.kind)},
                    {"vendor", identity.device_vendor},
                    {"platform", identity.platform_name},
                    {"platform_version", identity.platform_version},
                    {"device_version", identity.device_version},
                    {"driver_version", identity.driver_version},
                    {"compute_units", limits.compute_units},
                    {"max_group_size", limits.max_group_size},
                    {"max_allocation", limits.max_allocation},
                    {"half_arithmetic", limits.half_arithmetic},
                    {"batch_modifier", limits.batch_modifier}});
  }
  return json_text({{"devices", list}});
}

std::string as_table(const std::vector<Device>& devices, const std::string& default_id) {
  Table table({"device", "name", "kind", ">units", "platform", "driver"});
  for (const Device& device : devices) {
    const auto& [identity, limits] = device.info;
    table.add_row({device.id + (device.id == default_id ? " (default)" : ""), identity.device_name,
                   kind_name(limits.kind), std::to_string(limits.compute_units), identity.platform_name,
                   identity.driver_version});
  }
  return table.text();
}

int show_devices(bool json) {
  const Results results;
  std::vector<Device> devices = list_devices();
  const std::string default_id = devices.empty() ? "" : choose_device("").id;
  if (devices.empty()) fmt::print(stderr, "No OpenCL device was found; only --device host will work.\n");
  devices.push_back(choose_device("host"));
  results.print(json ? as_json(devices, default_id) : as_table(devices, default_id));
  return kDone;
}

}  // namespace

Command devices_command() {
  const auto json = std::make_shared<bool>(false);
  return {.name = "devices",
          .summary = "List the OpenCL devices and the host",
          .examples = {"acl-tune devices", "acl-tune devices --json"},
          .options = {json_option(*json)},
          .run = [json] { return show_devices(*json); }};
}

}  // namespace acl_tune::cli
