#include "compiler/process/message.hpp"

#include <sys/socket.h>

#include <cerrno>
#include <cstdint>

#include "runtime/core/error.hpp"

namespace acl_tune {
namespace {

/// Repeats a send or a receive until all the bytes have passed.
template <typename Transfer>
bool transfer_all(std::size_t size, const Transfer& transfer) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = transfer(done);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return true;
}

bool receive_all(int socket, char* bytes, std::size_t size) {
  return transfer_all(size, [&](std::size_t done) { return recv(socket, bytes + done, size - done, 0); });
}

}  // namespace

Message& Message::append(const Message& rest) {
  bytes_ += rest.bytes_;
  return *this;
}

std::string_view Message::take(std::size_t size) {
  if (size > bytes_.size() - position_) fail(Code::internal, "a worker's message is too short");
  position_ += size;
  return std::string_view(bytes_).substr(position_ - size, size);
}

void Message::send(int socket) const {
  const std::string frame = of(bytes_).bytes_;
  transfer_all(frame.size(), [&](std::size_t done) {
    return ::send(socket, frame.data() + done, frame.size() - done, MSG_NOSIGNAL);
  });
}

std::optional<Message> Message::receive(int socket) {
  // A kernel that runs on the processor can overwrite anything in its worker.
  constexpr std::size_t kLargest = INT32_MAX;
  std::size_t size = 0;
  if (!receive_all(socket, reinterpret_cast<char*>(&size), sizeof size) || size > kLargest)
    return std::nullopt;
  Message message;
  message.bytes_.resize(size);
  if (!receive_all(socket, message.bytes_.data(), size)) return std::nullopt;
  return message;
}

}  // namespace acl_tune
