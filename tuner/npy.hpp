#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/tensor.hpp"

// NumPy's .npy files, versions 1 to 3. Bad input throws Code::invalid_argument, naming the file.
namespace acl_tune {

struct NpyArray {
  std::string type;  ///< NumPy's kind and size, such as "f4", "u1" or "c8".
  Shape shape;
  std::vector<std::byte> elements;  ///< Row-major and in this machine's byte order, whatever the file's.
};

/// Reads any array of plain numbers.
NpyArray read_npy(const std::filesystem::path& path);

/// The dense, row-major elements for a tensor, which `label` names in messages ("inputs[0]"). The file must
/// hold the tensor's storage type and shape, give or take leading 1s; complex64 stands for a last extent
/// of 2.
std::vector<std::byte> read_npy(const std::filesystem::path& path, const Tensor& tensor,
                                std::string_view label);

/// Writes dense, row-major elements with the tensor's shape and storage type. Throws Code::io.
void write_npy(const std::filesystem::path& path, const Tensor& tensor, std::span<const std::byte> elements);

}  // namespace acl_tune
