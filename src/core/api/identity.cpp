#include "core/api/identity.hpp"

#include "abi/spirv_offers.hpp"
#include "core/api/version_gate.hpp"
#include "core/settings.hpp"
#include "core/version.hpp"
#include "support/text.hpp"

namespace weft::api {
namespace {

cl_name_version named(std::string_view name, cl_version version) {
  cl_name_version entry{version};
  name.copy(entry.name, sizeof entry.name - 1);
  return entry;
}

cl_version revisionOf(std::string_view extension) {
  for (const Revision& revision : kRevisions)
    if (revision.extension == extension && revision.since <= settings().version) return revision.number;
  return CL_MAKE_VERSION(1, 0, 0);
}

std::vector<std::string_view> extensions() {
  std::vector<std::string_view> names;
  for (const Offer& extension : offersOf(settings().version))
    if (extension.kind != Offer::Feature) names.push_back(extension.name);
  if (settings().card) names.insert(names.end(), {"cl_nv_compiler_options", "cl_nv_device_attribute_query"});
  return names;
}

}  // namespace

cl_version openClVersion() {
  const auto number = static_cast<unsigned>(settings().version);
  return CL_MAKE_VERSION(number / 100, number / 10 % 10, 0);
}

std::string openClVersionText() { return concat("OpenCL ", versionText(settings().version), " Weft ", version()); }

std::string extensionNames() {
  std::string names;
  for (const std::string_view name : extensions()) names += concat(names.empty() ? "" : " ", name);
  return names;
}

std::vector<cl_name_version> extensionVersions() {
  std::vector<cl_name_version> list;
  for (const std::string_view name : extensions()) list.push_back(named(name, revisionOf(name)));
  return list;
}

// -cl-std=CL2.0 is accepted too, but to list it would promise pipes and device-side enqueue.
std::vector<cl_name_version> languageVersions() {
  std::vector<cl_name_version> list;
  for (const cl_version version : {CL_MAKE_VERSION(1, 0, 0), CL_MAKE_VERSION(1, 1, 0), CL_MAKE_VERSION(1, 2, 0),
                                   CL_MAKE_VERSION(3, 0, 0), CL_MAKE_VERSION(3, 1, 0)})
    if (version <= openClVersion()) list.push_back(named("OpenCL C", version));
  return list;
}

std::vector<cl_name_version> ilVersions() {
  std::vector<cl_name_version> list;
  for (uint32_t minor = 0; deviceHas(kSpirv) && minor < kSpirvMinorVersions; ++minor)
    list.push_back(named("SPIR-V", CL_MAKE_VERSION(1, minor, 0)));
  return list;
}

std::string ilNames() {
  std::string names;
  for (const cl_name_version& il : ilVersions())
    names +=
        concat(names.empty() ? "" : " ", il.name, '_', CL_VERSION_MAJOR(il.version), '.', CL_VERSION_MINOR(il.version));
  return names;
}

std::vector<cl_name_version> languageFeatures() {
  std::vector<cl_name_version> list;
  for (const Offer& feature : offersOf(settings().version))
    if (feature.kind == Offer::Feature) list.push_back(named(feature.name, CL_MAKE_VERSION(3, 0, 0)));
  return list;
}

}  // namespace weft::api
