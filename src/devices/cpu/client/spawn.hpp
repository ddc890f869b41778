#pragma once

#include <string>
#include <vector>

namespace weft::cpu {

// Starts a program as an orphan, so that the application has no child to wait for and gets no SIGCHLD. It copies none
// of the application's memory, and runs none of its fork handlers.
class Spawner {
 public:
  // Allocates all that starting needs. The strings must outlive this.
  Spawner(const std::string& path, const std::string& argument);

  // The program gets `socket` as kChannelDescriptor. Returns an errno value if nothing was started; a later failure
  // comes through the socket as an ExecError.
  int startDetached(int socket) noexcept;

 private:
  static int runMiddleProcess(void* self);
  static int runProgram(void* self);
  static void reportAndExit(int socket);

  std::vector<const char*> arguments_;
  std::vector<const char*> environment_;
  std::vector<std::byte> stacks_;
  std::byte* programStack_;
  int socket_ = -1;
};

}  // namespace weft::cpu
