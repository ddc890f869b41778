#include <unistd.h>

#include "cli/cache_folder.hpp"
#include "cli/commands.hpp"
#include "cli/installation.hpp"
#include "cli/loader_diagnosis.hpp"
#include "cli/opencl.hpp"
#include "cli/table.hpp"
#include "core/settings.hpp"
#include "support/text.hpp"

namespace weft::cli {
namespace {

std::string amount(cl_ulong bytes) {
  return bytes % (1 << 20) == 0 ? concat(bytes >> 20, " MiB")
         : bytes % 1024 == 0    ? concat(bytes >> 10, " KiB")
                                : concat(bytes, " bytes");
}

void describeDevice(const Session& session, Table& table) {
  const cl::Device& device = session.device;
  const cl_uint width =
      settings().width != 0 ? settings().width : device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>();
  table.add({"Platform", session.platform.getInfo<CL_PLATFORM_VERSION>()});
  table.add({"Library", libraryPath()});
  table.add({"Device", device.getInfo<CL_DEVICE_NAME>()});
  table.add({"Type", device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU ? "GPU" : "CPU"});
  table.add({"Threads", concat(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>())});
  table.add({"Vector width", concat(width)});
  table.add({"Work-group size", concat(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>())});
  table.add({"Global memory", concat(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>() >> 20, " MiB")});
  table.add({"Local memory", amount(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>())});
  table.add({"Constant buffer", amount(device.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>())});
}

void describeSettings(Table& table) {
  const char* label = "Settings";
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view setting = *entry;
    if (!setting.starts_with("WEFT_")) continue;
    const std::string good = goodValuesIfBad(setting.substr(0, setting.find('=')));
    table.add({std::exchange(label, ""), concat(setting, good.empty() ? "" : " is not valid: give ", good)});
  }
  if (*label != '\0') table.add({label, "all at their defaults"});
}

int info(const Invocation& /*invocation*/) {
  const Words diagnosis = diagnoseLoader();
  Table table("ll");
  withWeft([&](const Session& session) { describeDevice(session, table); });
  describeSettings(table);
  table.add({"Cache", describeCache()});
  const char* label = "ICD loader";
  for (const std::string& line : diagnosis) table.add({std::exchange(label, ""), line});
  std::fputs(table.text().c_str(), stdout);
  return 0;
}

}  // namespace

constexpr Command kInfo{
    .name = "info",
    .summary = "Show the device, the settings and the cache",
    .description =
        "Prints the device, the WEFT_ variables that are set and the cache. It also says whether applications\n"
        "that are started without `weft run` find Weft, and if not, why.\n",
    .takesDeviceOptions = true,
    .examples = {{"weft info", "Find out why clinfo does not list Weft"},
                 {"weft info --gpu", "See the limits that --gpu sets"}},
    .run = info};

}  // namespace weft::cli
