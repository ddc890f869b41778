// The commands that move texels between images, buffers and the host.
#include <cstring>

#include "fixture.hpp"

namespace weft::test {
namespace {

struct Box {
  Size3 origin;
  Size3 size;
};

// Calls visit(x, y, z) for each texel of a box of this size.
template <class Visit>
void forEachTexel(const Size3& size, Visit visit) {
  for (size_t z = 0; z < size[2]; ++z)
    for (size_t y = 0; y < size[1]; ++y)
      for (size_t x = 0; x < size[0]; ++x) visit(x, y, z);
}

uint8_t* texelOf(ReferenceImage& image, const Size3& origin, size_t x, size_t y, size_t z) {
  return &image.bytes[(((origin[2] + z) * image.size[1] + origin[1] + y) * image.size[0] + origin[0] + x) *
                      image.format.texelBytes()];
}

class Transfer : public ImageTest {
 protected:
  // Host memory for a box, with the API's pitches. A 1D array's layers are slices.
  struct Pitched {
    size_t offsetOf(size_t x, size_t y, size_t z) const {
      return z * slice + y * (rowsAreSlices ? slice : row) + x * texel;
    }

    size_t texel;
    size_t row;
    size_t slice;
    bool rowsAreSlices;
  };

  Pitched randomPitches(const ReferenceImage& image, const Size3& size, size_t rowMultiple) {
    Pitched host{image.format.texelBytes(), 0, 0, image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY};
    host.row = size[0] * host.texel + below(4) * rowMultiple;
    if (host.rowsAreSlices || image.axes() == 3)
      host.slice = host.row * ((host.rowsAreSlices ? 1 : size[1]) + below(3));
    return host;
  }

  ReferenceImage anyImage(std::optional<Format> format = {}) {
    const auto type = below(6) == 0 ? CL_MEM_OBJECT_IMAGE1D_BUFFER : pick(kSampledTypes);
    return randomImage(type, format.value_or(pick(formats(type))), {1 + below(20), 1 + below(6), 1 + below(4)});
  }

  Box randomBox(const Size3& within, const Size3& atMost) {
    Box box{};
    for (size_t axis = 0; axis < 3; ++axis) {
      box.size[axis] = 1 + below(std::min(within[axis], atMost[axis]));
      box.origin[axis] = below(within[axis] - box.size[axis] + 1);
    }
    return box;
  }
};

TEST_F(Transfer, ImagesOfEveryTypeLieInTheirBuffers) {
  for (const cl_mem_object_type type : kSampledTypes) {
    ReferenceImage image = randomImage(type, {CL_RG, CL_UNSIGNED_INT16}, {19, 3, 2});
    const bool isLineArray = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    const Pitched pitches{4, 88, isLineArray ? 176u : 352u, isLineArray};
    Bytes storage(704);
    const Owned<cl_mem> parent(clCreateBuffer(context(), CL_MEM_USE_HOST_PTR, storage.size(), storage.data(), nullptr));
    cl_image_desc description = descriptionOf(image);
    description.image_row_pitch = pitches.row;
    description.image_slice_pitch = isLineArray || image.axes() == 3 ? pitches.slice : 0;
    description.buffer = parent.get();
    run(kernelFor(image, R"(kernel void k(read_only IMAGE from, write_only IMAGE to) {
          int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
          WRITE(to, AT(at), READ(from, AT(at)));
        })"),
        {{image.size.begin(), image.size.end()}}, upload(image), create(image.format, description));
    Bytes expected(storage.size());
    forEachTexel(image.size, [&](size_t x, size_t y, size_t z) {
      std::memcpy(&expected[pitches.offsetOf(x, y, z)], texelOf(image, {}, x, y, z), pitches.texel);
    });
    EXPECT_EQ(storage, expected) << describe(image);
  }
}

TEST_F(Transfer, ReadsAndWritesTakeAnyPitch) {
  for (int i = 0; i < 200; ++i) {
    ReferenceImage image = anyImage();
    const Owned<cl_mem> memory = upload(image);
    const Box box = randomBox(image.size, image.size);
    const Pitched host = randomPitches(image, box.size, 1);

    Bytes read(host.offsetOf(box.size[0], box.size[1], box.size[2]), 0xee);
    Bytes expected = read;
    Bytes written(read.size());
    for (uint8_t& byte : written) byte = below(256);
    forEachTexel(box.size, [&](size_t x, size_t y, size_t z) {
      std::memcpy(&expected[host.offsetOf(x, y, z)], texelOf(image, box.origin, x, y, z), host.texel);
      std::memcpy(texelOf(image, box.origin, x, y, z), &written[host.offsetOf(x, y, z)], host.texel);
    });

    check(clEnqueueReadImage(queue(), memory.get(), CL_FALSE, box.origin.data(), box.size.data(), host.row, host.slice,
                             read.data(), 0, nullptr, nullptr));
    check(clEnqueueWriteImage(queue(), memory.get(), CL_TRUE, box.origin.data(), box.size.data(), host.row, host.slice,
                              written.data(), 0, nullptr, nullptr));
    ASSERT_EQ(read, expected) << describe(image);
    ASSERT_EQ(download(memory, image), image.bytes) << describe(image);
  }
}

TEST_F(Transfer, CopiesBetweenAnyTwoTypesDirectlyOrThroughABuffer) {
  for (int i = 0; i < 200; ++i) {
    const Format format = pick(formats(CL_MEM_OBJECT_IMAGE1D));
    ReferenceImage source = anyImage(format);
    ReferenceImage target = anyImage(format);
    const Owned<cl_mem> from = upload(source);
    const Owned<cl_mem> to = upload(target);
    const Box box = randomBox(source.size, target.size);
    Size3 origin{};
    for (size_t axis = 0; axis < 3; ++axis) origin[axis] = below(target.size[axis] - box.size[axis] + 1);

    Bytes packed(3);
    forEachTexel(box.size, [&](size_t x, size_t y, size_t z) {
      const uint8_t* texel = texelOf(source, box.origin, x, y, z);
      std::memcpy(texelOf(target, origin, x, y, z), texel, format.texelBytes());
      packed.insert(packed.end(), texel, texel + format.texelBytes());
    });

    if (i % 2 == 0) {
      check(clEnqueueCopyImage(queue(), from.get(), to.get(), box.origin.data(), origin.data(), box.size.data(), 0,
                               nullptr, nullptr));
    } else {
      Bytes staged(packed.size());
      const Owned<cl_mem> stage = buffer(staged.data(), staged.size());
      check(clEnqueueCopyImageToBuffer(queue(), from.get(), stage.get(), box.origin.data(), box.size.data(), 3, 0,
                                       nullptr, nullptr));
      check(clEnqueueCopyBufferToImage(queue(), stage.get(), to.get(), 3, origin.data(), box.size.data(), 0, nullptr,
                                       nullptr));
      check(clEnqueueReadBuffer(queue(), stage.get(), CL_TRUE, 0, staged.size(), staged.data(), 0, nullptr, nullptr));
      ASSERT_EQ(staged, packed) << describe(source);
    }
    ASSERT_EQ(download(to, target), target.bytes) << describe(source) << " to " << describe(target);
  }
}

TEST_F(Transfer, HostMemoryIsUsedInPlaceOrCopiedAtAnyPitchAndAlignment) {
  for (int i = 0; i < 100; ++i) {
    const cl_mem_object_type type = pick(kSampledTypes);
    ReferenceImage image = randomImage(type, pick(formats(type)), {1 + below(9), 1 + below(4), 1 + below(3)});
    const Pitched host = randomPitches(image, image.size, image.format.texelBytes());
    Bytes storage(host.offsetOf(image.size[0], image.size[1], image.size[2]) + 8);
    uint8_t* start = storage.data() + below(8);
    forEachTexel(image.size, [&](size_t x, size_t y, size_t z) {
      std::memcpy(start + host.offsetOf(x, y, z), texelOf(image, {}, x, y, z), host.texel);
    });

    cl_image_desc description = descriptionOf(image);
    description.image_row_pitch = host.row;
    description.image_slice_pitch = host.slice;
    const bool inPlace = i % 2 == 0;
    const auto memory = create(image.format, description, inPlace ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR, start);
    ASSERT_EQ(download(memory, image), image.bytes) << describe(image);

    const Box box = randomBox(image.size, image.size);
    Pitched mapping = host;
    auto* mapped = static_cast<uint8_t*>(clEnqueueMapImage(queue(), memory.get(), CL_TRUE, CL_MAP_WRITE,
                                                           box.origin.data(), box.size.data(), &mapping.row,
                                                           &mapping.slice, 0, nullptr, nullptr, nullptr));
    ASSERT_EQ(mapped == start + host.offsetOf(box.origin[0], box.origin[1], box.origin[2]), inPlace);
    forEachTexel(box.size, [&](size_t x, size_t y, size_t z) {
      mapped[mapping.offsetOf(x, y, z)] = *texelOf(image, box.origin, x, y, z) = below(256);
    });
    check(clEnqueueUnmapMemObject(queue(), memory.get(), mapped, 0, nullptr, nullptr));
    ASSERT_EQ(download(memory, image), image.bytes) << describe(image);
  }
}

TEST_F(Transfer, KernelsUseMisalignedHostMemory) {
  ReferenceImage image = randomImage(CL_MEM_OBJECT_IMAGE1D, {CL_RGBA, CL_FLOAT}, {40, 1, 1});
  Bytes from(1);
  from.insert(from.end(), image.bytes.begin(), image.bytes.end());
  Bytes to(from.size());
  run("kernel void k(read_only image1d_t in, write_only image1d_t out) {"
      "  write_imagef(out, (int)get_global_id(0), read_imagef(in, (int)get_global_id(0))); }",
      {{40}}, create(image.format, descriptionOf(image), CL_MEM_USE_HOST_PTR, &from[1]),
      create(image.format, descriptionOf(image), CL_MEM_USE_HOST_PTR, &to[1]));
  EXPECT_EQ(to, from);
}

TEST_F(Transfer, A2dImageSharesItsBuffersStorage) {
  std::vector<float> values(12, -1);
  const Owned<cl_mem> storage = buffer(values.data(), 48);
  cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, 3, 3, 0, 0, 16};
  description.buffer = storage.get();
  run("kernel void k(write_only image2d_t image) {"
      "  int2 at = (int2)(get_global_id(0), get_global_id(1)); write_imagef(image, at, at.x + 10 * at.y); }",
      {{4, 4}}, create(kRedFloat, description));
  check(clEnqueueReadBuffer(queue(), storage.get(), CL_TRUE, 0, 48, values.data(), 0, nullptr, nullptr));
  EXPECT_EQ(values, (std::vector<float>{0, 1, 2, -1, 10, 11, 12, -1, 20, 21, 22, -1}));
}

TEST_F(Transfer, BadCommandsAreRefused) {
  const ReferenceImage flat = randomImage(CL_MEM_OBJECT_IMAGE2D, kRgba8, {4, 4, 1});
  const Owned<cl_mem> image = upload(flat);
  const Owned<cl_mem> volume = upload(randomImage(CL_MEM_OBJECT_IMAGE3D, kRedFloat, {4, 4, 4}));
  const Owned<cl_mem> plain = buffer(flat.bytes.data(), 64);
  const Owned<cl_mem> hidden = create(kRgba8, descriptionOf(flat), CL_MEM_HOST_NO_ACCESS);
  Bytes host(256);
  const auto read = [&](const Owned<cl_mem>& from, Size3 origin, Size3 region, size_t row = 0, size_t slice = 0) {
    return clEnqueueReadImage(queue(), from.get(), CL_TRUE, origin.data(), region.data(), row, slice, host.data(), 0,
                              nullptr, nullptr);
  };
  EXPECT_EQ(read(image, {1, 0, 0}, {4, 4, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(read(image, {SIZE_MAX, 0, 0}, {2, 1, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(read(image, {0, 0, 1}, {1, 1, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(read(image, {}, {4, 4, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(read(image, {}, {4, 4, 1}, 15), CL_INVALID_VALUE);
  EXPECT_EQ(read(image, {}, {4, 4, 1}, 16, 64), CL_INVALID_VALUE);
  EXPECT_EQ(read(image, {}, {4, 4, 1}, SIZE_MAX / 2), CL_INVALID_VALUE);
  EXPECT_EQ(read(volume, {}, {4, 4, 2}, 16, 63), CL_INVALID_VALUE);
  EXPECT_EQ(read(plain, {}, {1, 1, 1}), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(read(hidden, {}, {1, 1, 1}), CL_INVALID_OPERATION);

  const Size3 zero{};
  const Size3 corner{2, 2, 1};
  const auto copy = [&](const Owned<cl_mem>& to, Size3 origin) {
    return clEnqueueCopyImage(queue(), image.get(), to.get(), zero.data(), origin.data(), corner.data(), 0, nullptr,
                              nullptr);
  };
  EXPECT_EQ(copy(volume, {}), CL_IMAGE_FORMAT_MISMATCH);
  EXPECT_EQ(copy(image, {1, 1, 0}), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(copy(image, {2, 1, 0}), CL_SUCCESS);
  EXPECT_EQ(clEnqueueCopyImageToBuffer(queue(), image.get(), plain.get(), zero.data(), corner.data(), 49, 0, nullptr,
                                       nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueFillImage(queue(), image.get(), nullptr, zero.data(), corner.data(), 0, nullptr, nullptr),
            CL_INVALID_VALUE);

  cl_int status = CL_SUCCESS;
  size_t rowPitch = 0;
  EXPECT_EQ(clEnqueueMapImage(queue(), volume.get(), CL_TRUE, CL_MAP_READ, zero.data(), corner.data(), &rowPitch,
                              nullptr, 0, nullptr, nullptr, &status),
            nullptr);
  EXPECT_EQ(status, CL_INVALID_VALUE);
}

}  // namespace
}  // namespace weft::test
