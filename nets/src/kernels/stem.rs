//! 3x3 convolution of bit planes, which are so sparse that adding up filters beats multiplying.

use super::activation::Activation;
use super::{SQUARES, Simd, Vector};

/// The side of a board with a border, which catches what falls off the edge.
const SIDE: usize = 10;

/// Rearranges `[output][tap][plane]` filters into stamps: what a set bit adds around its square.
pub fn pack(filters: &[f32], planes: usize, outputs: usize, stamps: &mut [f32]) {
    for (index, &weight) in filters.iter().enumerate() {
        let (output, tap, plane) = (index / planes / 9, index / planes % 9, index % planes);
        stamps[(plane * 9 + 8 - tap) * outputs + output] = weight;
    }
}

/// The working space that [`convolve`] needs.
pub fn scratch_length(outputs: usize) -> usize {
    (SIDE * SIDE + 9) * outputs
}

/// Convolves one board. Each plane is a set of squares with a value, which must be 1 unless the
/// set is the whole board.
#[inline(never)]
pub fn convolve<S: Simd>(
    simd: S,
    planes: impl Iterator<Item = (u64, f32)>,
    (stamps, bias): (&[f32], &[f32]),
    activation: Activation,
    output: &mut [f32],
    scratch: &mut [f32],
) {
    let channels = bias.len();
    let scratch = &mut scratch[..scratch_length(channels)];
    scratch.fill(0.0);
    let (bordered, everywhere) = scratch.split_at_mut(SIDE * SIDE * channels);
    simd.vectorize(
        #[inline(always)]
        || {
            for ((squares, value), stamp) in planes.zip(stamps.chunks_exact(9 * channels)) {
                if squares == u64::MAX {
                    let value = simd.splat(value);
                    simd.update(
                        everywhere,
                        [stamp],
                        #[inline(always)]
                        |sum, [x]| x.mul_add(value, sum),
                    );
                } else {
                    press(simd, stamp, squares, bordered, channels);
                }
            }
            press(simd, everywhere, u64::MAX, bordered, channels);
            let floor = simd.splat(activation.floor());
            for (square, row) in output[..SQUARES * channels]
                .chunks_exact_mut(channels)
                .enumerate()
            {
                let sums = &bordered[(corner(square) + SIDE + 1) * channels..];
                simd.update(
                    row,
                    [sums, bias],
                    #[inline(always)]
                    |_, [sum, bias]| (sum + bias).at_least(floor),
                );
            }
        },
    );
    activation.finish(simd, output);
}

/// The bordered board's index of the square diagonally below this one.
#[inline(always)]
fn corner(square: usize) -> usize {
    square / 8 * SIDE + square % 8
}

#[inline(always)]
fn press<S: Simd>(simd: S, stamp: &[f32], mut squares: u64, bordered: &mut [f32], channels: usize) {
    while squares != 0 {
        let corner = corner(squares.trailing_zeros() as usize);
        squares &= squares - 1;
        for rank in 0..3 {
            let target = &mut bordered[(corner + rank * SIDE) * channels..][..3 * channels];
            simd.update(
                target,
                [&stamp[rank * 3 * channels..]],
                #[inline(always)]
                |sum, [x]| sum + x,
            );
        }
    }
}
