// Holds an application to the version that the device reports, by the table in abi/api_versions.hpp.
#pragma once

#include <string>
#include <string_view>

#include "abi/api_versions.hpp"

namespace weft::api {

// Such as "2.1".
std::string versionText(Version version);

bool deviceHas(const Addition& addition);
// True for any name that the table does not have.
bool deviceHasCall(std::string_view name);
// An extension or a feature.
bool deviceOffers(std::string_view name);

// These fail if the device is too old, and name the version that it takes. The last two give CL_INVALID_VALUE.
void requireVersionOf(const Addition& addition, cl_int error);
void requireVersionOfQuery(cl_uint parameter);
void requireVersionOfFlags(Addition::Kind kind, cl_bitfield flags);

}  // namespace weft::api
