#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "compiler/device.hpp"
#include "tuner/reference/scratch.hpp"

namespace acl_tune {

/// A buffer of an OpenCL device or of the host. Copies of this object share the bytes.
class Memory {
 public:
  /// Filled with ordinary bytes, so that no call pays for first touching it. A size of 0 gives no buffer.
  Memory(const OpenDevice& device, std::size_t size);
  Memory(const OpenDevice& device, std::span<const std::byte> image);

  void write(std::span<const std::byte> image) const;
  [[nodiscard]] Bytes read() const;
  /// The plainest copy that the device has. On OpenCL it is only enqueued.
  void copy_from(const Memory& source) const;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] cl_mem handle() const { return buffer_(); }
  [[nodiscard]] std::span<std::byte> host_bytes() const { return {host_.get(), host_ ? size_ : 0}; }

 private:
  void allocate();

  const OpenDevice* device_;
  std::size_t size_;
  cl::Buffer buffer_;
  std::shared_ptr<std::byte> host_;
};

/// The buffers of one call, and their handles for each tensor: inputs, then outputs.
struct CallMemory {
  CallMemory(std::vector<Memory> distinct, std::vector<std::size_t> indices);
  CallMemory(const OpenDevice& device, const Scratch& scratch);

  [[nodiscard]] const Memory& of_tensor(std::size_t index) const { return buffers[buffer_of_tensor[index]]; }
  [[nodiscard]] std::vector<Bytes> read() const;

  std::vector<Memory> buffers;
  std::vector<std::size_t> buffer_of_tensor;
  std::vector<cl_mem> handles;
  std::vector<void*> pointers;
};

}  // namespace acl_tune
