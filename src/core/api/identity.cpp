#include "core/api/identity.hpp"

#include "abi/versions.hpp"
#include "core/settings.hpp"
#include "core/version.hpp"
#include "support/text.hpp"

namespace weft::api {

std::string openClVersionText() { return concat("OpenCL 1.2 Weft ", version()); }

std::string extensionNames() {
  std::string names;
  for (const Offer& extension : offersOf(settings().version))
    if (extension.kind != Offer::Feature) names += concat(names.empty() ? "" : " ", extension.name);
  return names;
}

std::vector<cl_name_version_khr> extensionVersions() {
  std::vector<cl_name_version_khr> list;
  for (const Offer& extension : offersOf(settings().version)) {
    if (extension.kind == Offer::Feature) continue;
    cl_name_version_khr& entry = list.emplace_back(cl_name_version_khr{CL_MAKE_VERSION_KHR(1, 0, 0)});
    extension.name.copy(entry.name, sizeof entry.name - 1);
  }
  return list;
}

}  // namespace weft::api
