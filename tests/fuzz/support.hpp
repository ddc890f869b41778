#pragma once

#include <string>
#include <string_view>

#include "support/session.hpp"

namespace weft::fuzz {

void require(bool condition, const char* promise);

// A folder that lasts until the process exits.
const std::string& scratchFolder();
std::string readBytes(const std::string& path);
void writeBytes(const std::string& path, std::string_view bytes);

// On this build of Weft, with its cache in `cacheFolder()`.
const test::Session& session();
std::string cacheFolder();

std::string binaryOf(cl_program program);
// Makes each kernel, asks all about it and offers it every sort of argument. Launches nothing. Returns how many.
size_t exerciseKernels(cl_program program);

}  // namespace weft::fuzz
