#pragma once

#include <acl_tune/call.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "runtime/core/settings.hpp"

namespace acl_tune::cli {

/// Whose axes a choice has, since one name can mean different things to each.
enum class Vocabulary { opencl, host, users };

using LocalSize = std::array<std::int64_t, 3>;

/// The choice as a sentence. A setting that the vocabulary has no words for appears as "name=value".
std::string plain_words(const Choice& choice, Vocabulary vocabulary, const std::optional<LocalSize>& local);

/// Such as "mul · f32 1×56×56×144, f32 144 · in place", for a call of a built-in operator or a user's kernel.
std::string plain_words(const Call& call);

}  // namespace acl_tune::cli
