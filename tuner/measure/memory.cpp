#include "tuner/measure/memory.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace acl_tune {
namespace {

constexpr std::align_val_t kCacheLine{64};
constexpr cl_uchar kOrdinaryByte = 0x3C;

std::vector<Memory> upload(const OpenDevice& device, const Scratch& scratch) {
  std::vector<Memory> buffers;
  for (const Bytes& image : scratch.buffers()) buffers.emplace_back(device, image);
  return buffers;
}

}  // namespace

Memory::Memory(const OpenDevice& device, std::size_t size) : device_(&device), size_(size) {
  if (size == 0) return;
  allocate();
  std::ranges::fill(host_bytes(), std::byte{kOrdinaryByte});
  if (!host_) check(device.queue.enqueueFillBuffer(buffer_, kOrdinaryByte, 0, size), "clEnqueueFillBuffer");
  device.finish();
}

Memory::Memory(const OpenDevice& device, std::span<const std::byte> image)
    : device_(&device), size_(image.size()) {
  allocate();
  write(image);
}

void Memory::allocate() {
  if (device_->is_host()) {
    host_.reset(static_cast<std::byte*>(operator new(size_, kCacheLine)),
                [](std::byte* bytes) { operator delete(bytes, kCacheLine); });
    return;
  }
  cl_int status = CL_SUCCESS;
  buffer_ = cl::Buffer(device_->context, CL_MEM_READ_WRITE, size_, nullptr, &status);
  check(status, "clCreateBuffer");
}

void Memory::write(std::span<const std::byte> image) const {
  if (host_) {
    std::ranges::copy(image, host_.get());
  } else {
    check(device_->queue.enqueueWriteBuffer(buffer_, CL_TRUE, 0, size_, image.data()),
          "clEnqueueWriteBuffer");
  }
}

Bytes Memory::read() const {
  if (host_) return {host_.get(), host_.get() + size_};
  Bytes image(size_);
  check(device_->queue.enqueueReadBuffer(buffer_, CL_TRUE, 0, size_, image.data()), "clEnqueueReadBuffer");
  return image;
}

void Memory::copy_from(const Memory& source) const {
  if (host_) return write(source.host_bytes());
  check(device_->queue.enqueueCopyBuffer(source.buffer_, buffer_, 0, 0, size_), "clEnqueueCopyBuffer");
}

CallMemory::CallMemory(std::vector<Memory> distinct, std::vector<std::size_t> indices)
    : buffers(std::move(distinct)), buffer_of_tensor(std::move(indices)) {
  for (const std::size_t index : buffer_of_tensor) {
    handles.push_back(buffers[index].handle());
    pointers.push_back(buffers[index].host_bytes().data());
  }
}

CallMemory::CallMemory(const OpenDevice& device, const Scratch& scratch)
    : CallMemory(upload(device, scratch), scratch.buffer_of_tensor()) {}

std::vector<Bytes> CallMemory::read() const {
  std::vector<Bytes> images;
  images.reserve(buffers.size());
  for (const Memory& buffer : buffers) images.push_back(buffer.read());
  return images;
}

}  // namespace acl_tune
