// cl_ext_image_requirements_info: what an image would need, asked before it is made.
#include <algorithm>

#include "core/api/api_call.hpp"
#include "core/api/dispatch.hpp"
#include "core/api/memory_flags.hpp"
#include "core/api/query.hpp"
#include "core/image_layout.hpp"

namespace weft::api {
namespace {

// The format or the description may be null, and the answer must then hold for any.
struct Question {
  const cl_image_format* format;
  const cl_image_desc* description;
};

ImageLayout layoutOf(const Question& question) {
  // Any pitch that suits some format suits the one with the smallest texel.
  constexpr cl_image_format kSmallest{CL_R, CL_UNORM_INT8};
  const cl_image_desc& description = *question.description;
  // The pitches are those of memory that is yet to be given.
  const bool hasPitches = description.image_row_pitch != 0 || description.image_slice_pitch != 0;
  return parseImageLayout(question.format ? question.format : &kSmallest, description, hasPitches,
                          {.tooLarge = CL_INVALID_IMAGE_DESCRIPTOR});
}

size_t baseAlignment(const Question& question) {
  if (question.description) layoutOf(question);
  return 1;
}

size_t pitchAlignment(const Question& question) {
  if (question.description) layoutOf(question);
  return question.format ? parseImageFormat(question.format, CL_MEM_OBJECT_IMAGE2D).texelBytes() : sizeof(TexelBytes);
}

size_t bytesNeeded(const Question& question) {
  if (!question.format || !question.description)
    fail(CL_INVALID_VALUE, "CL_IMAGE_REQUIREMENTS_SIZE_EXT needs both a format and a description");
  return layoutOf(question).bytes();
}

enum class Extent : uint8_t { Width, Height, Depth, Layers };

// 0 if the kind has no such extent.
size_t limitOf(const ImageKind& kind, Extent extent) {
  if (extent == Extent::Layers) return kind.layered ? kind.maxSize[kind.dimensions] : 0;
  const auto axis = static_cast<unsigned>(extent);
  return axis < kind.dimensions ? kind.maxSize[axis] : 0;
}

// No limit depends on the format or on the other sizes. A type of 0 stands for all that have the extent.
cl_uint largest(const Question& question, Extent extent, const char* name) {
  const cl_mem_object_type type = question.description ? question.description->image_type : 0;
  size_t least = SIZE_MAX;
  for (const ImageKind& kind : imageKinds())
    if ((type == 0 || type == kind.id) && limitOf(kind, extent) != 0) least = std::min(least, limitOf(kind, extent));
  if (least == SIZE_MAX) fail(CL_INVALID_IMAGE_DESCRIPTOR, Hex{type}, " is not a type of image that has ", name);
  return least;
}

constexpr Query<Question> kRequirementQueries[] = {
    query<size_t>(CL_IMAGE_REQUIREMENTS_BASE_ADDRESS_ALIGNMENT_EXT, [](const Question& q) { return baseAlignment(q); }),
    query<size_t>(CL_IMAGE_REQUIREMENTS_ROW_PITCH_ALIGNMENT_EXT, [](const Question& q) { return pitchAlignment(q); }),
    query<size_t>(CL_IMAGE_REQUIREMENTS_SIZE_EXT, [](const Question& q) { return bytesNeeded(q); }),
    query<cl_uint>(CL_IMAGE_REQUIREMENTS_MAX_WIDTH_EXT,
                   [](const Question& q) { return largest(q, Extent::Width, "a width"); }),
    query<cl_uint>(CL_IMAGE_REQUIREMENTS_MAX_HEIGHT_EXT,
                   [](const Question& q) { return largest(q, Extent::Height, "a height"); }),
    query<cl_uint>(CL_IMAGE_REQUIREMENTS_MAX_DEPTH_EXT,
                   [](const Question& q) { return largest(q, Extent::Depth, "a depth"); }),
    query<cl_uint>(CL_IMAGE_REQUIREMENTS_MAX_ARRAY_SIZE_EXT,
                   [](const Question& q) { return largest(q, Extent::Layers, "layers"); }),
    query<size_t>(CL_IMAGE_REQUIREMENTS_SLICE_PITCH_ALIGNMENT_EXT, [](const Question& q) { return pitchAlignment(q); }),
};

}  // namespace

cl_int clGetImageRequirementsInfoEXT(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                     const cl_image_format* format, const cl_image_desc* description, cl_uint parameter,
                                     size_t size, void* value, size_t* sizeReturned) {
  return apiCall([&](Call& call) {
    call.reportTo(checked<Context>(context));
    checkedMemoryProperties(properties);
    validateImageQueryFlags(flags);
    if (format) parseImageFormat(format, CL_MEM_OBJECT_IMAGE2D);
    answer(kRequirementQueries, {format, description}, parameter, {size, value, sizeReturned});
  });
}

}  // namespace weft::api
