#include "cli/loader_diagnosis.hpp"

#include <CL/cl.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>

#include "cli/installation.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

namespace fs = std::filesystem;

enum Listing { kListed, kNotListed, kNoLoader, kCrashed };

Listing searchPlatforms(const fs::path& loaderFile) {
  void* loader = dlopen(loaderFile.c_str(), RTLD_NOW);
  if (!loader) return kNoLoader;
  const auto list = reinterpret_cast<decltype(&clGetPlatformIDs)>(dlsym(loader, "clGetPlatformIDs"));
  const auto describe = reinterpret_cast<decltype(&clGetPlatformInfo)>(dlsym(loader, "clGetPlatformInfo"));
  std::array<cl_platform_id, 64> platforms{};
  list(platforms.size(), platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    std::array<char, sizeof "Weft"> name{};
    if (platform) describe(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
    if (std::string_view(name.data(), name.size() - 1) == "Weft") return kListed;
  }
  return kNotListed;
}

// In a child, because the loader reads its variables only once, and another vendor's library may crash.
Listing askLoader() {
  // A conda environment has a loader of its own, which its programs use.
  fs::path loader = fs::path(libraryPath()).replace_filename("libOpenCL.so.1");
  if (!fs::exists(loader)) loader = loader.filename();
  const pid_t child = fork();
  if (child == 0) {
    close(STDERR_FILENO);
    _exit(searchPlatforms(loader));
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    throw std::system_error(errno, std::generic_category(), "cannot ask the ICD loader");
  return WIFEXITED(status) ? static_cast<Listing>(WEXITSTATUS(status)) : kCrashed;
}

std::string libraryNamedIn(const fs::path& file) {
  std::string library;
  std::getline(std::ifstream(file), library);
  return library;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

std::string whyNotListed() {
  const std::string chosen = variable("OCL_ICD_VENDORS");
  const std::string usual = variable("OPENCL_VENDOR_PATH");
  const fs::path place = !chosen.empty() ? chosen : !usual.empty() ? usual : "/etc/OpenCL/vendors";
  const std::string label = chosen.empty() ? place.string() : "OCL_ICD_VENDORS=" + chosen;
  std::error_code error;
  if (!fs::exists(place, error)) return label + " does not exist";

  std::vector<fs::path> files{place};
  if (fs::is_directory(place, error)) files.assign(fs::directory_iterator(place, error), {});
  for (const fs::path& file : files) {
    const std::string library = file.extension() == ".icd" ? libraryNamedIn(file) : "";
    if (library.find("libweft") != std::string::npos && !dlopen(library.c_str(), RTLD_NOW))
      return concat(file.string(), " names a library that does not load: ", dlerror());
  }
  return label + " has no .icd file that names Weft";
}

}  // namespace

Words diagnoseLoader() {
  const Listing listing = askLoader();
  if (listing == kListed) return {"lists Weft, so every application can use it"};
  if (listing == kNoLoader)
    return {"is not installed: there is no libOpenCL.so.1",
            "Applications need one unless they bring their own. Most systems call the package ocl-icd"};
  return {listing == kCrashed ? "crashed while it loaded the platforms of this machine"
                              : "does not list Weft: " + whyNotListed(),
          "Start applications with `weft run`, or set OCL_ICD_VENDORS to a folder with a file",
          "weft.icd that holds the line " + libraryPath()};
}

}  // namespace weft::cli
