// The library against reads through CUDA's texture objects. CMakeLists.txt runs these under WEFT_IMITATE=nvidia, and
// they skip without it.
#include <cstdlib>
#include <set>

#include "fixture.hpp"
#include "images/recording.hpp"

namespace weft::test {
namespace {

using Words = RecordedCase::Words;

bool holds(const RecordedCase& recorded, const std::string& order, const std::set<std::string>& types) {
  return recorded.order == order && types.contains(recorded.type);
}

// The kernel's scalar type for the results, and the suffix of the macro that reads it.
std::pair<std::string, std::string> resultOf(const RecordedCase& recorded) {
  if (recorded.type.starts_with("SIGNED")) return {"int", "I"};
  if (recorded.type.starts_with("UNSIGNED")) return {"uint", "UI"};
  return {"float", "F"};
}

sampling samplingOf(const RecordedCase& recorded) {
  const auto mode = [&](size_t axis) { return static_cast<address_mode>(recorded.addressing(axis)); };
  sampling state{.address = {mode(0), mode(1), mode(2)},
                 .filter = recorded.has("linear") ? filter_mode::linear : filter_mode::point,
                 .read = recorded.type.find("NORM") == 1 ? read_mode::normalized_float : read_mode::element,
                 .normalized_coordinates = recorded.has("normalized")};
  if (recorded.border.empty()) return state;
  // CUDA takes an integer's bits in its array of floats, and the library takes the number.
  const std::string result = resultOf(recorded).first;
  std::ranges::transform(recorded.border, state.border_color.emplace().begin(), [&](uint32_t bits) -> double {
    if (result == "float") return std::bit_cast<float>(bits);
    return result == "int" ? static_cast<double>(std::bit_cast<int32_t>(bits)) : static_cast<double>(bits);
  });
  return state;
}

class CudaReads : public TextureFixture {
 protected:
  void SetUp() override {
    if (!std::getenv("WEFT_IMITATE")) GTEST_SKIP() << "needs WEFT_IMITATE=nvidia";
  }

  // `read` is an expression of the texture `t` and the coordinates `at`, with four components.
  template <class Texture>
  void expectReads(const RecordedCase& recorded, const Texture& texture, const std::string& parameter,
                   const std::string& read) const {
    const std::string source = "kernel void k(" + parameter + R"(, global const float4* in, global uint4* out) {
                                  float4 at = in[3 * get_global_id(0)];
                                  out[get_global_id(0)] = as_uint4()" +
                               read + ");}";
    recorded.expectRecorded(results<Words>(source, recorded.inputs.size(), texture, upload(recorded.inputs).get()));
  }

  // The view that is read is a second one of its array, made from one with the default sampling.
  template <class T, size_t kRank>
  void replayView(const RecordedCase& recorded, std::vector<T>& elements) const {
    using View = texture_view<T, kRank>;
    typename View::extent_type extent;
    std::copy_n(recorded.size.begin(), kRank, extent.begin());
    const View first =
        recorded.has("host") ? View::over_host_memory(context(), extent, elements) : View(context(), extent, elements);
    const std::string coordinates = std::array{"at.x", "at.xy", "at"}[kRank - 1];
    expectReads(recorded, first.with_sampling(samplingOf(recorded)), "WEFT_TEXTURE_" + recorded.shape + "(t)",
                "WEFT_READ_" + resultOf(recorded).second + "(t, " + coordinates + ")");
  }

  template <class T>
  void replayBinding(const RecordedCase& recorded, const std::vector<T>& elements) const {
    const read_mode read = samplingOf(recorded).read;
    // Three elements before the range give the binding an offset.
    std::vector<T> padded(3);
    padded.insert(padded.end(), elements.begin(), elements.end());
    const Owned<cl_mem> memory = upload(padded);
    const auto binding = recorded.has("host") ? texture_binding<T>::over_host_memory(context(), elements, read)
                                              : texture_binding<T>(memory.get(), 3, to_end, read);
    const size_t channels = recorded.order.size();
    const std::string scalar = resultOf(recorded).first;
    const std::string type = scalar + (channels == 1 ? "" : std::to_string(channels));
    expectReads(recorded, binding, "WEFT_BINDING(" + type + ", t)",
                "(" + scalar + "4)(WEFT_FETCH(" + type + ", t, (int)at.x)" + (channels == 2 ? ", 0, 0)" : ")"));
  }

  template <class T>
  void replay(const RecordedCase& recorded) const {
    std::vector<T> elements(recorded.size[0] * recorded.size[1] * recorded.size[2]);
    recorded.fill(elements.data(), elements.size() * sizeof(T), sizeof(T) / recorded.order.size());
    if (recorded.shape == "1D") return replayView<T, 1>(recorded, elements);
    if (recorded.shape == "2D") return replayView<T, 2>(recorded, elements);
    if (recorded.shape == "3D") return replayView<T, 3>(recorded, elements);
    replayBinding(recorded, elements);
  }
};

TEST_F(CudaReads, TheLibraryGivesTheSameBits) {
  const std::vector<RecordedCase> cases = loadRecording(WEFT_RECORDING);
  ASSERT_FALSE(cases.empty());
  for (const RecordedCase& recorded : cases) {
    if (holds(recorded, "R", {"FLOAT"}))
      replay<float>(recorded);
    else if (holds(recorded, "RG", {"SNORM_INT16", "SIGNED_INT16"}))
      replay<cl_short2>(recorded);
    else if (holds(recorded, "RGBA", {"UNORM_INT8", "UNSIGNED_INT8"}))
      replay<Plain<unsigned char, 4>>(recorded);
    else if (holds(recorded, "RGBA", {"HALF_FLOAT"}))
      replay<cl_half4>(recorded);
    else if (holds(recorded, "RGBA", {"SIGNED_INT32"}))
      replay<cl_int4>(recorded);
    else
      ADD_FAILURE() << "no element type for " << recorded.heading;
  }
}

}  // namespace
}  // namespace weft::test
