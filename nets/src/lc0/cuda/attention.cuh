// Self-attention on the tensor cores. A block does one head of one position, and each of its warps
// sixteen squares, so the scores never leave shared memory.
#pragma once

#include <mma.h>

#include "packs.cuh"

namespace attention {

using namespace nvcuda::wmma;

constexpr int TILE = 16;
// A head's channels go through this many at a time.
constexpr int SLICE = 32;
// Rows are padded, so that they start in different banks.
constexpr int SLICE_ROW = SLICE + 8, SCORE_ROW = SQUARES + 4, SHARE_ROW = SQUARES + 8;

using Left = fragment<matrix_a, TILE, TILE, TILE, half, row_major>;
template <typename Order> using Right = fragment<matrix_b, TILE, TILE, TILE, half, Order>;
using Sums = fragment<accumulator, TILE, TILE, TILE, float>;

// Shares the squares and channels of a slice among the block.
template <typename Body> __device__ void for_each_in_slice(int depth, Body body) {
  with_packs(depth, [&](auto zeros, int width) {
    for (int start = threadIdx.x * width; start < SQUARES * SLICE; start += blockDim.x * width) {
      body(zeros, start / SLICE, start % SLICE);
    }
  });
}

// Channels past the head's depth are zero.
inline __device__ void fetch(half* slice, const half* head, int stride, int first, int depth) {
  for_each_in_slice(depth, [&](auto pack, int square, int channel) {
    if (first + channel < depth) pack = pack.load(head + square * stride + first + channel);
    pack.store(slice + square * SLICE_ROW + channel);
  });
}

// The softmax of a warp's rows, with eight lanes to a row.
inline __device__ void share_out(const float* scores, const half* bias, half* shares) {
  constexpr int LANES = SQUARES / WIDE;
  int lane = threadIdx.x % WARP, column = lane % LANES * WIDE;
#pragma unroll
  for (int first = 0; first < TILE; first += WARP / LANES) {
    int row = first + lane / LANES;
    auto biases = bias ? Pack<WIDE>::load(bias + row * SQUARES + column) : Pack<WIDE>{};
    float x[WIDE], largest = -INFINITY, total = 0;
    for (int index = 0; index < WIDE; index++) {
      x[index] = scores[row * SCORE_ROW + column + index] + biases[index];
      largest = fmaxf(largest, x[index]);
    }
    largest = max_over(LANES, largest);
    for (float& each : x) total += each = __expf(each - largest);
    float scale = 1 / sum_over(LANES, total);
    Pack<WIDE>::of([&](int index) { return x[index] * scale; })
        .store(shares + row * SHARE_ROW + column);
  }
}

// A row of `input` holds a square's queries, keys and values. `bias` may be null.
extern "C" __global__ void attend(const half* input, const half* bias, half* output, int depth) {
  __shared__ __align__(32) half queries[SQUARES * SLICE_ROW], others[SQUARES * SLICE_ROW];
  __shared__ __align__(32) half shares[SQUARES * SHARE_ROW];
  __shared__ __align__(32) float scores[SQUARES * SCORE_ROW];
  int heads = gridDim.x, head = blockIdx.x, columns = heads * depth;
  int row = threadIdx.x / WARP * TILE;
  input = own(input, SQUARES * 3 * columns) + head * depth;
  output = own(output, SQUARES * columns) + head * depth;
  if (bias) bias = own(bias, heads * SQUARES * SQUARES) + (head * SQUARES + row) * SQUARES;

  Left left;
  Sums sums[SQUARES / TILE];
  for (Sums& tile : sums) fill_fragment(tile, 0);
  for (int first = 0; first < depth; first += SLICE) {
    fetch(queries, input, 3 * columns, first, depth);
    fetch(others, input + columns, 3 * columns, first, depth);
    __syncthreads();
    for (int channel = 0; channel < SLICE; channel += TILE) {
      load_matrix_sync(left, queries + row * SLICE_ROW + channel, SLICE_ROW);
      for (int tile = 0; tile < SQUARES / TILE; tile++) {
        Right<col_major> keys;
        load_matrix_sync(keys, others + tile * TILE * SLICE_ROW + channel, SLICE_ROW);
        mma_sync(sums[tile], left, keys, sums[tile]);
      }
    }
    __syncthreads();
  }
  for (int tile = 0; tile < SQUARES / TILE; tile++) {
    store_matrix_sync(scores + row * SCORE_ROW + tile * TILE, sums[tile], SCORE_ROW, mem_row_major);
  }
  __syncwarp();
  share_out(scores + row * SCORE_ROW, bias, shares + row * SHARE_ROW);

  for (int first = 0; first < depth; first += SLICE) {
    fetch(others, input + 2 * columns, 3 * columns, first, depth);
    __syncthreads();
    for (int channel = 0; channel < SLICE; channel += TILE) {
      Sums mixed;
      fill_fragment(mixed, 0);
      for (int square = 0; square < SQUARES; square += TILE) {
        Right<row_major> values;
        load_matrix_sync(left, shares + row * SHARE_ROW + square, SHARE_ROW);
        load_matrix_sync(values, others + square * SLICE_ROW + channel, SLICE_ROW);
        mma_sync(mixed, left, values, mixed);
      }
      store_matrix_sync(scores + row * SCORE_ROW + channel, mixed, SCORE_ROW, mem_row_major);
    }
    __syncthreads();
    for_each_in_slice(depth, [&](auto pack, int square, int channel) {
      if (first + channel >= depth) return;
      pack.of([&](int index) { return scores[square * SCORE_ROW + channel + index]; })
          .store(output + square * columns + first + channel);
    });
  }
}

}  // namespace attention
