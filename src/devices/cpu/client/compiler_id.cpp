#include "devices/cpu/client/compiler_process.hpp"

namespace weft::cpu {

const std::string& compilerId() {
  static const std::string id =
#include "compiler_id.inc"
      ;
  return id;
}

}  // namespace weft::cpu
