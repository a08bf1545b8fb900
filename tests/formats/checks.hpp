#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "tuner/reference/random.hpp"

namespace acl_tune::test {

inline testing::AssertionResult mentions(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << text << "\ndoes not mention: " << part;
}

/// Passes `visit` copies of the sample with a few bytes changed, dropped or copied from elsewhere in it.
template <typename Visit>
void for_each_mutation(std::string_view sample, int count, Visit visit) {
  reference::Random random(1);
  const auto below = [&](std::size_t size) { return static_cast<std::size_t>(random.bits() % size); };
  for (int i = 0; i < count; ++i) {
    std::string text(sample);
    do {
      const std::size_t at = below(text.size() + 1);
      const std::string_view borrowed = sample.substr(below(sample.size()), below(8));
      const std::string any_byte(1, static_cast<char>(random.bits()));
      text.replace(at, below(3),
                   random.pick<std::string_view>({borrowed, any_byte, "", "9", "-", "99999999999999999999"}));
    } while (random.one_in(3));
    visit(text);
  }
}

}  // namespace acl_tune::test
