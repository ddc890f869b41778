#include "cli/installation.hpp"

#include <cstdlib>
#include <filesystem>

#include "devices/cpu/client/compiler_process.hpp"

namespace weft::cli {
namespace {

namespace fs = std::filesystem;

std::string companion(const char* relativePath) {
  const fs::path path = fs::path(commandPath()).parent_path().parent_path() / relativePath;
  if (!fs::exists(path))
    throw std::runtime_error(path.string() + " is missing; keep bin/, lib/ and share/ together when you move Weft");
  return path;
}

}  // namespace

std::string commandPath() { return fs::read_symlink("/proc/self/exe"); }
std::string libraryPath() { return companion("lib/libweft.so"); }
std::string gdbScriptPath() { return companion("share/weft/weft_gdb.py"); }

// ocl-icd takes a library in the first variable. Khronos' loader finds no folder there, and takes it in the second.
void selectWeft() {
  for (const char* variable : {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"}) setenv(variable, libraryPath().c_str(), 1);
  // DPC++'s runtime hides every OpenCL platform but Intel's unless this is set.
  setenv("SYCL_DEVICE_ALLOWLIST", "", 0);
  // For GPUs it also pads an uneven range, and wraps the kernel in a loop whose accesses then need gathers.
  setenv("SYCL_DISABLE_PARALLEL_FOR_RANGE_ROUNDING", "1", 0);
  // Weft has a cache, and PyOpenCL's own prints a traceback for each program in some of its releases.
  setenv("PYOPENCL_NO_CACHE", "1", 0);
}

void prepareForApplication() {
  selectWeft();
  setenv("WEFT_SOURCE_ROOT", fs::current_path().c_str(), 0);
  const std::string plugIn = companion("share/weft/python");
  const char* searched = std::getenv("PYTHONPATH");
  if (!searched || *searched == '\0')
    setenv("PYTHONPATH", plugIn.c_str(), 1);
  else if (std::string_view(searched).find(plugIn) == std::string_view::npos)
    setenv("PYTHONPATH", (searched + (':' + plugIn)).c_str(), 1);
}

}  // namespace weft::cli

const std::string& weft::cpu::compilerPath() {
  static const std::string path = cli::companion("lib/weft-compiler");
  return path;
}
