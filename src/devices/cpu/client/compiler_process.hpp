#pragma once

#include <sys/stat.h>

#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "abi/channel.hpp"
#include "abi/requests.hpp"

namespace weft::cpu {

// Of weft-compiler. The library and the command each define this.
const std::string& compilerPath();
// The build id of the weft-compiler that this code was built with.
const std::string& compilerId();

using ReadFile = std::function<DiskFile(const std::string& path)>;
// The bytes of the result, or why there is none.
using Answer = std::variant<std::string, CompilerFailure>;

// The library's end of a running weft-compiler. That is no child of the application's, and ends when this does.
class CompilerProcess {
 public:
  // Throws a CompilerFailure.
  CompilerProcess();
  CompilerProcess(const CompilerProcess&) = delete;
  ~CompilerProcess();

  // Nothing if the process had ended before it took the request.
  std::optional<Answer> ask(MessageKind kind, std::string_view request, const CompilerLimits& limits,
                            const ReadFile& readFile);

  // False if the application has closed the socket, or has adopted the process and would wait for it.
  bool mayBeKept() const { return hasSocket() && !isAdopted_; }

  // For a forked child, which must not keep its parent's compiler alive.
  void disown();

 private:
  bool hasSocket() const;

  int socket_ = -1;
  struct stat socketStatus_{};
  pid_t id_ = 0;
  bool isAdopted_ = false;
};

}  // namespace weft::cpu
