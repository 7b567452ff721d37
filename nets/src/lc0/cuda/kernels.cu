// The steps of a net, but for the large matrix products. Their plain twin is `../graph.rs`.
//
// A kernel takes addresses and then 32-bit numbers. Each position has a row of the grid, except
// where a kernel says otherwise.

#include "attention.cuh"
#include "packs.cuh"

// These mirror the Rust items of the same names.
enum Activation { Identity, Relu, SquaredRelu, Mish, Selu, Sigmoid, Swish, Tanh };
enum PolicyFormat { Dense, Convolution, Attention };
constexpr int PLANES = 112, FIFTY_MOVES = 109, MOVE_PLANES = 80, TAPS = 9;
constexpr float SELU_SCALE = 1.050701f, SELU_ALPHA = 1.6732632f;
struct Planes {
  unsigned long long squares[PLANES];
  double fifty_moves;
};

__device__ float sigmoid(float x) { return __fdividef(1, 1 + __expf(fminf(-x, 40))); }

// A NaN stays one, so that an overflow is reported.
__device__ float activated(float x, Activation activation) {
  switch (activation) {
    case Relu: return x < 0 ? 0 : x;
    case SquaredRelu: return x < 0 ? 0 : x * x;
    case Mish: {
      float e = __expf(fminf(x, 40)), n = e * (e + 2);
      return x * __fdividef(n, n + 2);
    }
    case Selu: return SELU_SCALE * (x < 0 ? SELU_ALPHA * (__expf(x) - 1) : x);
    case Sigmoid: return isnan(x) ? x : sigmoid(x);
    case Swish: return x * sigmoid(x);
    case Tanh: return tanhf(x);
    default: return x;
  }
}

// The square under a tap of a 3x3 filter, or -1 off the board.
__device__ int neighbour(int square, int tap) {
  unsigned rank = square / 8 + tap / 3 - 1, file = square % 8 + tap % 3 - 1;
  return rank < 8 && file < 8 ? int(rank * 8 + file) : -1;
}

extern "C" __global__ void expand(const Planes* input, half* output, int columns) {
  const Planes& planes = input[blockIdx.y];
  int size = SQUARES * columns;
  for_each_pack(size, columns, [&](auto pack, int start) {
    int square = start / columns, first = start % columns;
    pack.of([&](int index) {
          float value = first + index == FIFTY_MOVES ? float(planes.fifty_moves) : 1;
          return planes.squares[first + index] >> square & 1 ? value : 0;
        })
        .store(own(output, size) + start);
  });
}

// Puts each square's nine neighbours side by side, so that a convolution is one matrix product.
extern "C" __global__ void patches(const half* input, half* output, int columns) {
  int size = SQUARES * columns;
  for_each_pack(TAPS * size, columns, [&](auto pack, int start) {
    int row = start / columns, from = neighbour(row / TAPS, row % TAPS);
    if (from >= 0) pack = pack.load(own(input, size) + from * columns + start % columns);
    pack.store(own(output, TAPS * size) + start);
  });
}

// A dense layer of a shape that the tensor cores do not take, with a warp for each result.
extern "C" __global__ void ragged_dense(const half* input, const half* weights, const half* bias,
                                        half* output, int rows, int inputs, int outputs, int adds) {
  int index = warp_number(), row = index / outputs, column = index % outputs;
  if (row >= rows) return;
  half* result = own(output, rows * outputs) + index;
  float sum = dot(own(input, rows * inputs) + row * inputs, weights + size_t(column) * inputs, inputs);
  if (threadIdx.x % WARP == 0) *result = sum + float(bias[column]) + (adds ? float(*result) : 0);
}

extern "C" __global__ void activate(half* values, int size, Activation activation) {
  values = own(values, size);
  for_each_pack(size, size, [&](auto pack, int start) {
    pack = pack.load(values + start);
    pack.of([&](int index) { return activated(pack[index], activation); }).store(values + start);
  });
}

// A thread for each column.
extern "C" __global__ void mean(const half* input, half* output, int columns) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  input = own(input, SQUARES * columns) + column;
  float sum = 0;
#pragma unroll
  for (int square = 0; square < SQUARES; square++) sum += float(input[square * columns]);
  own(output, columns)[column] = sum / SQUARES;
}

extern "C" __global__ void excite(const half* input, const half* gates, const half* skip,
                                  half* output, int columns, Activation activation) {
  int size = SQUARES * columns;
  for_each_pack(size, columns, [&](auto pack, int start) {
    const half* gate = own(gates, 2 * columns) + start % columns;
    auto x = pack.load(own(input, size) + start), old = pack.load(own(skip, size) + start);
    auto scale = pack.load(gate), shift = pack.load(gate + columns);
    pack.of([&](int i) { return activated(x[i] * sigmoid(scale[i]) + shift[i] + old[i], activation); })
        .store(own(output, size) + start);
  });
}

extern "C" __global__ void gate(const half* input, const half* scales, const half* shifts,
                                half* output, int size, Activation activation) {
  for_each_pack(size, size, [&](auto pack, int start) {
    auto x = pack.load(own(input, size) + start);
    auto scale = pack.load(scales + start), shift = pack.load(shifts + start);
    pack.of([&](int i) { return activated(x[i] * scale[i] + shift[i], activation); })
        .store(own(output, size) + start);
  });
}

// A warp for each row.
extern "C" __global__ void normalize(const half* input, const half* scales, const half* shifts,
                                     half* output, int rows, int columns, float epsilon) {
  int row = warp_number();
  if (row >= rows) return;
  input = own(input, rows * columns) + row * columns;
  output = own(output, rows * columns) + row * columns;
  with_packs(columns, [&](auto pack, int width) {
    int first = threadIdx.x % WARP * width;
    auto average = [&](auto term) {
      float sum = 0;
#pragma unroll 4
      for (int start = first; start < columns; start += WARP * width) {
        auto x = pack.load(input + start);
        for (int index = 0; index < width; index++) sum += term(x[index]);
      }
      return sum_over(WARP, sum) / columns;
    };
    float centre = average([](float x) { return x; });
    float factor = rsqrtf(average([&](float x) { return (x - centre) * (x - centre); }) + epsilon);
    for (int start = first; start < columns; start += WARP * width) {
      auto x = pack.load(input + start);
      auto scale = pack.load(scales + start), shift = pack.load(shifts + start);
      pack.of([&](int i) { return (x[i] - centre) * factor * scale[i] + shift[i]; })
          .store(output + start);
    }
  });
}

// The last layer of the policy head, with a warp for each of `count` slots and one row of the grid.
// A position has `stride` slots, and those of the first in `input` start at `first`.
extern "C" __global__ void score_moves(const half* input, const half* weights, const half* bias,
                                       const unsigned* slots, float* logits, int count,
                                       unsigned first, unsigned stride, int columns,
                                       PolicyFormat format) {
  int index = warp_number();
  if (index >= count) return;
  size_t position = (slots[index] - first) / stride;
  int slot = slots[index] % stride;
  float logit;
  if (format == Dense) {
    logit = float(bias[slot]) + dot(input + position * columns, weights + size_t(slot) * columns, columns);
  } else if (format == Convolution) {
    int plane = slot % MOVE_PLANES;
    logit = bias[plane];
    for (int tap = 0; tap < TAPS; tap++) {
      int from = neighbour(slot / MOVE_PLANES, tap);
      if (from < 0) continue;
      logit += dot(input + (position * SQUARES + from) * columns, weights + (plane * TAPS + tap) * columns, columns);
    }
  } else {
    int depth = columns / 2, promotion = slot / (SQUARES * SQUARES);
    const half* query = input + (position * SQUARES + slot / SQUARES % SQUARES) * columns;
    const half* key = input + (position * SQUARES + slot % SQUARES) * columns + depth;
    logit = dot(query, key, depth) + dot(weights + promotion * depth, key, depth);
  }
  if (threadIdx.x % WARP == 0) logits[index] = logit;
}

// A thread for each number, and one row of the grid.
extern "C" __global__ void widen(const half* input, float* output, int count) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) output[index] = input[index];
}
