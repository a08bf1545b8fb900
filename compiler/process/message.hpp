#pragma once

#include <cstddef>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace acl_tune {

/// Values that travel between the tool and its workers, read in the order in which they were written.
/// Both ends are the same executable, so plain values keep their representation.
class Message {
 public:
  template <typename... Values>
  static Message of(const Values&... values) {
    Message message;
    (message.write(values), ...);
    return message;
  }

  template <typename T>
  Message& write(const T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      const std::string_view text = value;
      write(text.size()).bytes_ += text;
    }
    return *this;
  }
  Message& append(const Message& rest);

  template <typename T>
  T read() {
    if constexpr (std::is_same_v<T, std::string>) {
      return std::string(take(read<std::size_t>()));
    } else {
      T value;
      std::memcpy(&value, take(sizeof value).data(), sizeof value);
      return value;
    }
  }

  /// Does nothing if the other end has gone, which the next receive() shows.
  void send(int socket) const;
  /// Waits for a whole message. Empty if the other end has gone.
  static std::optional<Message> receive(int socket);

 private:
  std::string_view take(std::size_t size);

  std::string bytes_;
  std::size_t position_ = 0;
};

}  // namespace acl_tune
