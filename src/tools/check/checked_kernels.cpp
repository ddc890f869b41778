#include "tools/check/checked_kernels.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "core/log.hpp"

namespace weft::check {

void recordCheckedKernel(std::string_view name) {
  const std::string& path = settings().check.coverageFile;
  if (path.empty()) return;
  std::FILE* file = std::fopen(path.c_str(), "ae");
  if (file) std::fputs(concat(name, '\n').c_str(), file);
  if (!file || std::fclose(file) != 0)
    logLine(concat("cannot write ", path, ": ", std::generic_category().message(errno)));
}

}  // namespace weft::check
