// Makes reads through a CUDA texture object. reads_cuda.py builds and calls it.
#include <cuda_runtime.h>

#include <cstring>

enum Shape { k1D, k1DArray, k2D, k2DArray, k3D, kBuffer };
enum Result { kFloats, kInts, kUints };

// The same fields as in reads_cuda.py.
struct Request {
  int shape, result, count, levelCount, inHostMemory;
  int bits[4], kind, srgb;
  int modes[3], normalized, linear, mipLinear, promotes;
  unsigned border[4];
};

namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw status;
}

// CUDA takes a negative layer for a large one, and OpenCL for the first.
__device__ int layer(float coordinate) { return max(0, __float2int_rn(coordinate)); }

template <class T>
__device__ T plain(cudaTextureObject_t t, int shape, float4 p) {
  switch (shape) {
    case k1D: return tex1D<T>(t, p.x);
    case k1DArray: return tex1DLayered<T>(t, p.x, layer(p.y));
    case k2D: return tex2D<T>(t, p.x, p.y);
    case k2DArray: return tex2DLayered<T>(t, p.x, p.y, layer(p.z));
    case k3D: return tex3D<T>(t, p.x, p.y, p.z);
    default: return tex1Dfetch<T>(t, static_cast<int>(p.x));
  }
}

template <class T>
__device__ T atLevel(cudaTextureObject_t t, int shape, float4 p) {
  switch (shape) {
    case k1D: return tex1DLod<T>(t, p.x, p.w);
    case k1DArray: return tex1DLayeredLod<T>(t, p.x, layer(p.y), p.w);
    case k2D: return tex2DLod<T>(t, p.x, p.y, p.w);
    case k2DArray: return tex2DLayeredLod<T>(t, p.x, p.y, layer(p.z), p.w);
    default: return tex3DLod<T>(t, p.x, p.y, p.z, p.w);
  }
}

template <class T>
__device__ T withGradients(cudaTextureObject_t t, int shape, float4 p, float4 dx, float4 dy) {
  if (shape == k1D) return tex1DGrad<T>(t, p.x, dx.x, dy.x);
  if (shape == k2D) return tex2DGrad<T>(t, p.x, p.y, make_float2(dx.x, dx.y), make_float2(dy.x, dy.y));
  return tex3DGrad<T>(t, p.x, p.y, p.z, dx, dy);
}

template <class T>
__global__ void sample(cudaTextureObject_t t, Request r, const float4* at, const float4* gradients, void* results) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= r.count) return;
  T& result = static_cast<T*>(results)[i];
  if (gradients)
    result = withGradients<T>(t, r.shape, at[i], gradients[2 * i], gradients[2 * i + 1]);
  else
    result = r.levelCount > 1 ? atLevel<T>(t, r.shape, at[i]) : plain<T>(t, r.shape, at[i]);
}

class DeviceCopy {
 public:
  DeviceCopy(const void* host, size_t bytes) {
    if (!host) return;
    check(cudaMalloc(&data_, bytes));
    check(cudaMemcpy(data_, host, bytes, cudaMemcpyHostToDevice));
  }
  DeviceCopy(const DeviceCopy&) = delete;
  ~DeviceCopy() { cudaFree(data_); }
  float4* get() const { return data_; }

 private:
  float4* data_ = nullptr;
};

// `sizes` has the width, height and depth of each level.
class Resource {
 public:
  Resource(const Request& r, const int* sizes, void* const* texels)
      : format_{r.bits[0], r.bits[1], r.bits[2], r.bits[3], static_cast<cudaChannelFormatKind>(r.kind)},
        texelBytes_((r.bits[0] + r.bits[1] + r.bits[2] + r.bits[3]) / 8),
        linear_(r.shape == kBuffer && !r.inHostMemory ? texels[0] : nullptr, sizes[0] * texelBytes_) {
    std::memset(&description, 0, sizeof description);
    if (r.shape == kBuffer || r.inHostMemory)
      overLinearMemory(r, sizes, texels[0]);
    else
      inArrays(r, sizes, texels);
  }
  ~Resource() {
    if (array_) cudaFreeArray(array_);
    if (mipmaps_) cudaFreeMipmappedArray(mipmaps_);
    if (registered_) cudaHostUnregister(registered_);
  }

  cudaResourceDesc description;

 private:
  void overLinearMemory(const Request& r, const int* size, void* texels) {
    const size_t rowBytes = size[0] * texelBytes_;
    void* memory = linear_.get();
    if (r.inHostMemory) {
      check(cudaHostRegister(texels, rowBytes * size[1], cudaHostRegisterMapped));
      registered_ = texels;
      check(cudaHostGetDevicePointer(&memory, texels, 0));
    }
    description.resType = r.shape == kBuffer ? cudaResourceTypeLinear : cudaResourceTypePitch2D;
    if (r.shape == kBuffer)
      description.res.linear = {memory, format_, rowBytes};
    else
      description.res.pitch2D = {memory, format_, size_t(size[0]), size_t(size[1]), rowBytes};
  }

  void inArrays(const Request& r, const int* sizes, void* const* texels) {
    const unsigned flags = r.shape == k1DArray || r.shape == k2DArray ? cudaArrayLayered : 0;
    cudaExtent extent = make_cudaExtent(sizes[0], r.shape == k1D ? 0 : sizes[1], r.shape <= k2D ? 0 : sizes[2]);
    if (r.shape == k1DArray) extent = make_cudaExtent(sizes[0], 0, sizes[1]);
    if (r.levelCount == 1) {
      check(cudaMalloc3DArray(&array_, &format_, extent, flags));
      description.resType = cudaResourceTypeArray;
      description.res.array.array = array_;
      return fill(array_, r.shape, sizes, texels[0]);
    }
    check(cudaMallocMipmappedArray(&mipmaps_, &format_, extent, r.levelCount, flags));
    description.resType = cudaResourceTypeMipmappedArray;
    description.res.mipmap.mipmap = mipmaps_;
    for (int level = 0; level < r.levelCount; ++level) {
      cudaArray_t array = nullptr;
      check(cudaGetMipmappedArrayLevel(&array, mipmaps_, level));
      fill(array, r.shape, sizes + 3 * level, texels[level]);
    }
  }

  void fill(cudaArray_t array, int shape, const int* size, void* texels) const {
    cudaMemcpy3DParms copy{};
    copy.extent = shape == k1DArray ? make_cudaExtent(size[0], 1, size[1]) : make_cudaExtent(size[0], size[1], size[2]);
    copy.srcPtr = make_cudaPitchedPtr(texels, size[0] * texelBytes_, size[0], copy.extent.height);
    copy.dstArray = array;
    copy.kind = cudaMemcpyHostToDevice;
    check(cudaMemcpy3D(&copy));
  }

  cudaChannelFormatDesc format_;
  size_t texelBytes_;
  DeviceCopy linear_;
  cudaArray_t array_ = nullptr;
  cudaMipmappedArray_t mipmaps_ = nullptr;
  void* registered_ = nullptr;
};

cudaTextureDesc samplingOf(const Request& r) {
  cudaTextureDesc sampling{};
  for (int axis = 0; axis < 3; ++axis) sampling.addressMode[axis] = static_cast<cudaTextureAddressMode>(r.modes[axis]);
  // CUDA reads a 1D array at y = 0, where a linear filter would give half of the weight to a border along y.
  if (r.shape == k1D) sampling.addressMode[1] = cudaAddressModeClamp;
  sampling.filterMode = r.linear ? cudaFilterModeLinear : cudaFilterModePoint;
  sampling.mipmapFilterMode = r.mipLinear ? cudaFilterModeLinear : cudaFilterModePoint;
  sampling.readMode = r.promotes ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  sampling.normalizedCoords = r.normalized;
  sampling.sRGB = r.srgb;
  sampling.maxMipmapLevelClamp = r.levelCount - 1;
  std::memcpy(sampling.borderColor, r.border, sizeof r.border);
  return sampling;
}

}  // namespace

// Returns the name of the error, or null. `gradients` may be null.
extern "C" const char* readTexture(const Request* request, const int* sizes, void* const* texels, const float* at,
                                   const float* gradients, void* results) try {
  const Request& r = *request;
  const size_t bytes = r.count * sizeof(float4);
  const Resource resource(r, sizes, texels);
  const DeviceCopy coordinates(at, bytes), slopes(gradients, 2 * bytes), out(results, bytes);
  const cudaTextureDesc sampling = samplingOf(r);
  cudaTextureObject_t texture = 0;
  check(cudaCreateTextureObject(&texture, &resource.description, &sampling, nullptr));
  const auto kernel = r.result == kFloats ? sample<float4> : r.result == kInts ? sample<int4> : sample<uint4>;
  kernel<<<(r.count + 127) / 128, 128>>>(texture, r, coordinates.get(), slopes.get(), out.get());
  check(cudaMemcpy(results, out.get(), bytes, cudaMemcpyDeviceToHost));
  check(cudaDestroyTextureObject(texture));
  check(cudaGetLastError());
  return nullptr;
} catch (cudaError_t status) {
  cudaGetLastError();  // or the next request would report it again
  return cudaGetErrorName(status);
}
