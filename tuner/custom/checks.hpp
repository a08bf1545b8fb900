#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runtime/custom/kernel.hpp"
#include "tuner/reference/scratch.hpp"

// The parts of a description that only the tool reads: what goes into the buffers, and what must come out.
namespace acl_tune {

/// The elements of a buffer: random, computed from their index, or from a file.
struct Contents {
  std::vector<Expression> bounds;  ///< Of random values; empty for the type's usual ones.
  std::uint64_t seed = 0;
  std::optional<Expression> formula;  ///< Of the dimensions and then `i`.
  std::filesystem::path folder;
  std::string file;  ///< With {NAME} for the value of a dimension.

  /// Dense and row-major. Bad input throws Code::invalid_argument.
  [[nodiscard]] Bytes elements(const Description& description, const Call& call,
                               const KernelArgument& buffer) const;
};

struct Tolerance {
  std::optional<double> absolute;
  std::optional<double> relative;
  std::optional<double> total;  ///< For the sum of all absolute differences.
};

struct BufferChecks {
  const KernelArgument* argument;
  Contents fill;
  std::optional<Contents> expected;
  Tolerance tolerance;
  bool compared = false;
};

/// One for each buffer. They refer to the description.
std::vector<BufferChecks> read_checks(const Description& description);

const Tensor& tensor_of(const Call& call, const KernelArgument& buffer);

/// The kernel that computes the right outputs.
struct ReferenceKernel {
  OperationPtr operation;              ///< With all the arguments of the one that is tuned.
  std::vector<std::size_t> positions;  ///< Those of them that it takes, in its order.
};

std::optional<ReferenceKernel> read_reference_kernel(const Description& description);

/// Reads or computes all that a call's buffers are given and compared with, to reject what is amiss early.
void check_contents(const Description& description, const Call& call);

}  // namespace acl_tune
