#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "compiler/device.hpp"
#include "compiler/process/message.hpp"
#include "compiler/process/protocol.hpp"

// A worker's own side.
namespace acl_tune {

/// Turns a request into its reply, or throws.
using RequestHandler = std::function<Message(Message& request)>;

/// Opens the device with the driver's cache in `folder`, and answers requests until it is killed. If the tool
/// dies first, the worker removes the folder and ends, even while the driver hangs.
[[noreturn]] void serve_requests(const std::string& device_id, const std::filesystem::path& folder,
                                 const std::function<RequestHandler(const OpenDevice&)>& make_handler);

/// Tells the tool what the worker does next, which restarts the timeout.
void announce(Stage stage);

}  // namespace acl_tune
