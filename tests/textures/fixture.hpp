#pragma once

#include <gmock/gmock.h>

#include <CL/weft_texture.hpp>
#include <string>
#include <vector>

#include "support/session.hpp"

namespace weft::test {

// A texel as CUDA declares it.
template <class Channel, size_t kCount>
struct Plain;
template <class Channel>
struct Plain<Channel, 1> {
  Channel x;
};
template <class Channel>
struct Plain<Channel, 2> {
  Channel x, y;
};
template <class Channel>
struct Plain<Channel, 4> {
  Channel x, y, z, w;
};

inline auto throws(cl_int code, const std::string& reason) {
  return testing::Throws<texture_error>(
      testing::AllOf(testing::Property(&texture_error::code, code),
                     testing::Property(&texture_error::what, testing::HasSubstr(reason))));
}

inline cl_uint references(cl_mem memory) {
  return detail::info<cl_uint>(clGetMemObjectInfo, memory, CL_MEM_REFERENCE_COUNT);
}

class TextureFixture : public testing::Test, protected Session {
 protected:
  // Runs the kernel `k`, whose last parameter receives `count` results.
  template <class Result, class... Args>
  std::vector<Result> results(const std::string& source, size_t count, const Args&... args) const {
    const auto built = kernel(build("#include <CL/weft_texture_kernel.h>\n" + source, "-I \"" WEFT_INCLUDE_DIR "\""));
    std::vector<Result> out(count);
    const Owned<cl_mem> memory = upload(out);
    set_args(built.get(), args..., memory.get());
    check(clEnqueueNDRangeKernel(queue(), built.get(), 1, nullptr, &count, nullptr, 0, nullptr, nullptr));
    check(clEnqueueReadBuffer(queue(), memory.get(), CL_TRUE, 0, count * sizeof(Result), out.data(), 0, nullptr,
                              nullptr));
    return out;
  }

  template <class T>
  Owned<cl_mem> upload(const std::vector<T>& data) const {
    return buffer(data.data(), data.size() * sizeof(T));
  }
};

}  // namespace weft::test
