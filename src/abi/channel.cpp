#include "abi/channel.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

#include "abi/program_limits.hpp"

namespace weft {
namespace {

bool mustWait() { return errno == EAGAIN || errno == EINTR; }

bool sendAll(int socket, std::string_view bytes, const AwaitReady& awaitReady) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0)
      bytes.remove_prefix(sent);
    else if (!mustWait() || !awaitReady(POLLOUT))
      return false;
  }
  return true;
}

bool receiveAll(int socket, void* destination, size_t count, const AwaitReady& awaitReady) {
  for (size_t done = 0; done < count;) {
    const ssize_t received = recv(socket, static_cast<char*>(destination) + done, count - done, MSG_DONTWAIT);
    if (received > 0)
      done += received;
    else if (received == 0 || !mustWait() || !awaitReady(POLLIN))
      return false;
  }
  return true;
}

}  // namespace

bool sendMessage(int socket, MessageKind kind, std::initializer_list<std::string_view> body,
                 const AwaitReady& awaitReady) {
  MessageHead head{kind, 0};
  for (const std::string_view part : body) head.bytes += part.size();
  bool sent = sendAll(socket, {reinterpret_cast<const char*>(&head), sizeof head}, awaitReady);
  for (const std::string_view part : body) sent = sent && sendAll(socket, part, awaitReady);
  return sent;
}

std::optional<Message> receiveMessage(int socket, const AwaitReady& awaitReady) {
  MessageHead head{};
  if (!receiveAll(socket, &head, sizeof head, awaitReady) || head.bytes > kMaxCompilerBytes) return std::nullopt;
  Message message{head.kind, std::string(head.bytes, '\0')};
  if (!receiveAll(socket, message.body.data(), head.bytes, awaitReady)) return std::nullopt;
  return message;
}

}  // namespace weft
