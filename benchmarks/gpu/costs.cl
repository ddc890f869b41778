// Ten kernels that are both OpenCL C and CUDA. Each runs as 64 groups of 256, on buffers of 2^20 floats.
#ifdef __CUDACC__
#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out)
#define SHARED __shared__
#define IN_MEMORY
#define ITEM static_cast<int>(threadIdx.x)
#define GROUP static_cast<int>(blockIdx.x)
#define MEET() __syncthreads()
#else
#define KERNEL(name) kernel void name(global const float* in, global float* out)
#define SHARED local
#define IN_MEMORY global
#define ITEM ((int)get_local_id(0))
#define GROUP ((int)get_group_id(0))
#define MEET() barrier(CLK_LOCAL_MEM_FENCE)
#endif
#define INDEX (GROUP * 256 + ITEM)

KERNEL(copy) { out[INDEX] = in[INDEX]; }

KERNEL(stencil) { out[INDEX] = in[INDEX] + in[INDEX + 1] + in[INDEX + 2]; }

KERNEL(strided) { out[INDEX] = in[INDEX * 3] + in[INDEX * 16]; }

KERNEL(quads) { ((IN_MEMORY float4*)out)[INDEX] = ((IN_MEMORY const float4*)in)[INDEX]; }

KERNEL(lookup) { out[INDEX] = in[2654435761U * INDEX * INDEX >> 22]; }

KERNEL(transpose) {
  SHARED float tile[32][32];
  int x = ITEM % 32;
  for (int y = ITEM / 32; y < 32; y += 8) tile[y][x] = in[y * 2048 + GROUP * 32 + x];
  MEET();
  for (int y = ITEM / 32; y < 32; y += 8) out[(GROUP * 32 + y) * 32 + x] = tile[x][y];
}

KERNEL(padded) {
  SHARED float tile[32][33];
  int x = ITEM % 32;
  for (int y = ITEM / 32; y < 32; y += 8) tile[y][x] = in[y * 2048 + GROUP * 32 + x];
  MEET();
  for (int y = ITEM / 32; y < 32; y += 8) out[(GROUP * 32 + y) * 32 + x] = tile[x][y];
}

KERNEL(interleaved_sum) {
  SHARED float part[256];
  part[ITEM] = in[INDEX];
  for (int step = 1; step < 256; step *= 2) {
    MEET();
    int at = 2 * step * ITEM;
    if (at < 256)
      part[at] += part[at + step];
  }
  if (ITEM == 0)
    out[GROUP] = part[0];
}

KERNEL(folded_sum) {
  SHARED float part[256];
  part[ITEM] = in[INDEX];
  for (int step = 128; step > 0; step /= 2) {
    MEET();
    if (ITEM < step)
      part[ITEM] += part[ITEM + step];
  }
  if (ITEM == 0)
    out[GROUP] = part[0];
}

KERNEL(ragged_rows) {
  float sum = 0;
  int length = INDEX * 7 % 23;
#pragma unroll 1
  for (int i = 0; i < length; ++i)
    sum += in[INDEX * 23 + i];
  out[INDEX] = sum;
}
