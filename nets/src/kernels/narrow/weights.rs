//! Rounds a layer's weights to integers, with a scale for each output.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::{Bytes, Narrow, Right, Words, panels};
use crate::kernels::{LINE, Simd};

/// The length of a column of 16-bit weights, as a vector. A sum then stays within 32 bits while a
/// row of inputs is shorter than 2^17.
pub const WORDS_LENGTH: f32 = 16_384.0;

/// The integer kinds of [`Narrow`].
pub trait Integers: Narrow {
    type Weight: Pod;
    const PER_QUAD: usize = size_of::<u32>() / size_of::<Self::Weight>();

    /// What a step of one is worth among these weights.
    fn step(weights: &[f32]) -> f32;

    fn narrowed(steps: i32) -> Self::Weight;
}

impl Integers for Bytes {
    type Weight = i8;

    fn step(weights: &[f32]) -> f32 {
        weights
            .iter()
            .fold(0.0, |most, weight| weight.abs().max(most))
            / f32::from(i8::MAX)
    }

    fn narrowed(steps: i32) -> i8 {
        steps as i8
    }
}

impl Integers for Words {
    type Weight = i16;

    fn step(weights: &[f32]) -> f32 {
        let squares = weights.iter().map(|&weight| f64::from(weight).powi(2));
        squares.sum::<f64>().sqrt() as f32 / WORDS_LENGTH
    }

    fn narrowed(steps: i32) -> i16 {
        steps as i16
    }
}

/// Whether a matrix of this shape can be narrowed.
pub fn fits(inputs: usize, outputs: usize) -> bool {
    // Sums of more bytes could pass 32 bits.
    inputs.is_multiple_of(LINE) && outputs.is_multiple_of(LINE) && inputs <= 1 << 16
}

/// The room that a packed matrix takes, in floats.
pub fn packed_length<N: Integers>(inputs: usize, outputs: usize) -> usize {
    (2 + inputs / N::PER_QUAD) * outputs
}

/// Packs a row of weights for each output.
pub fn pack<S: Simd, N: Integers>(weights: &[f32], inputs: usize, packed: &mut [f32]) {
    let (outputs, depth) = (weights.len() / inputs, inputs / N::PER_QUAD);
    let (scales, quads) = packed.split_at_mut(2 * outputs);
    let (quads, mut rounded): (&mut [u32], _) = (cast_slice_mut(quads), vec![0_u32; depth]);
    for (first, lines) in panels::<S>(outputs) {
        for column in 0..lines * LINE {
            let row = &weights[(first + column) * inputs..][..inputs];
            let step = N::step(row).max(f32::MIN_POSITIVE);
            let mut total = 0_i64;
            for (target, weight) in cast_slice_mut(&mut rounded).iter_mut().zip(row) {
                let steps = (weight / step + 0.5_f32.copysign(*weight)) as i32;
                total += i64::from(steps);
                *target = N::narrowed(steps);
            }
            for (place, &quad) in rounded.iter().enumerate() {
                quads[first * depth + place * lines * LINE + column] = quad;
            }
            scales[first + column] = step;
            scales[outputs + first + column] = step * total as f32;
        }
    }
}

impl<'a> Right<'a> {
    /// What [`pack`] wrote, which starts on a cache line.
    pub fn of(packed: &'a [f32], columns: usize) -> Self {
        let (scales, panels) = packed.split_at(2 * columns);
        Self {
            panels: cast_slice(panels),
            columns,
            scales,
        }
    }
}
