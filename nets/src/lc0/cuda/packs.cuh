// Half-precision numbers, moved eight at a time where a row allows it and computed on as floats.
#pragma once

#include <cuda_fp16.h>

constexpr int SQUARES = 64;
constexpr int WARP = 32;
constexpr int WIDE = 8;

template <int N> struct alignas(2 * N) Pack {
  half at[N];

  static __device__ Pack load(const half* from) { return *reinterpret_cast<const Pack*>(from); }
  __device__ void store(half* to) const { *reinterpret_cast<Pack*>(to) = *this; }
  __device__ float operator[](int index) const { return at[index]; }

  template <typename Each> static __device__ Pack of(Each each) {
    Pack pack;
#pragma unroll
    for (int index = 0; index < N; index++) pack.at[index] = each(index);
    return pack;
  }
};

// Calls `body` with a zeroed pack of the widest kind that divides `length`.
template <typename Body> __device__ void with_packs(int length, Body body) {
  if (length % WIDE == 0) {
    body(Pack<WIDE>{}, WIDE);
  } else {
    body(Pack<1>{}, 1);
  }
}

// Shares a position's `size` numbers among a row of the grid, a pack at a time.
template <typename Body> __device__ void for_each_pack(int size, int columns, Body body) {
  with_packs(columns, [&](auto zeros, int width) {
    int first = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
    for (int start = first * width; start < size; start += threads * width) body(zeros, start);
  });
}

// The part of a buffer that belongs to this row of the grid.
template <typename Number> __device__ Number* own(Number* buffer, int size) {
  return buffer + size_t(blockIdx.y) * size;
}

// Which warp of its row of the grid this is.
inline __device__ int warp_number() { return (blockIdx.x * blockDim.x + threadIdx.x) / WARP; }

// The sum over each group of `lanes` neighbouring lanes.
inline __device__ float sum_over(int lanes, float x) {
  for (int step = lanes / 2; step > 0; step /= 2) x += __shfl_xor_sync(~0u, x, step);
  return x;
}

inline __device__ float max_over(int lanes, float x) {
  for (int step = lanes / 2; step > 0; step /= 2) x = fmaxf(x, __shfl_xor_sync(~0u, x, step));
  return x;
}

// A dot product by a whole warp.
inline __device__ float dot(const half* left, const half* right, int length) {
  float sum = 0;
  with_packs(length, [&](auto pack, int width) {
    for (int start = threadIdx.x % WARP * width; start < length; start += WARP * width) {
      auto a = pack.load(left + start), b = pack.load(right + start);
      for (int index = 0; index < width; index++) sum += a[index] * b[index];
    }
  });
  return sum_over(WARP, sum);
}
