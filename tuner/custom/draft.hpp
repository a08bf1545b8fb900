#pragma once

#include <filesystem>
#include <string>

namespace acl_tune {

/// A first description of a kernel in `source`, to be saved in `folder`. Types, order and directions come
/// from the signature; sizes are guesses. `kernel` may be empty if the file has only one.
std::string draft_description(const std::filesystem::path& source, const std::string& kernel,
                              const std::filesystem::path& folder);

}  // namespace acl_tune
