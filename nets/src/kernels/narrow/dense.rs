//! A dense layer on integer weights. Each row of inputs is rounded on a scale of its own, so none is clipped.

use bytemuck::{cast_slice, cast_slice_mut};

use super::weights::{self, Integers};
use super::{Bytes, Left, Right, TINY, Words, crossed, multiply};
use crate::kernels::gemm::Epilogue;
use crate::kernels::{Floats, Simd, rows};

/// The rows that are rounded and multiplied at a time, so that they stay in the cache.
const BLOCK: usize = crossed::MOST_ROWS;

/// No channel counts as varying by less than this share of the mean, since other positions may wake it.
const LEAST_SPREAD: f32 = 0.25;

/// The mean and the standard deviation of each of a layer's inputs.
#[derive(PartialEq)]
pub struct Channels {
    pub means: Vec<f32>,
    pub spreads: Vec<f32>,
}

/// The room that [`pack_bytes`] takes, in floats.
pub fn bytes_length(inputs: usize, outputs: usize) -> usize {
    2 * inputs + outputs + weights::packed_length::<Bytes>(inputs, outputs)
}

/// Packs a layer for inputs that will be centred and scaled first, so that bytes are spent only on what
/// varies. A wide channel shares its width equally between its inputs and its weights.
pub fn pack_bytes<S: Simd>(weights: &[f32], bias: &[f32], channels: &Channels, packed: &mut [f32]) {
    let Channels { means, spreads } = channels;
    let inputs = means.len();
    let (gains, rest) = packed.split_at_mut(inputs);
    let (shifts, rest) = rest.split_at_mut(inputs);
    let (centred_bias, matrix) = rest.split_at_mut(bias.len());
    let typical = (spreads.iter().sum::<f32>() / inputs as f32).max(TINY);
    for input in 0..inputs {
        gains[input] = (spreads[input] / typical).max(LEAST_SPREAD).sqrt().recip();
        shifts[input] = -means[input] * gains[input];
    }
    let mut scaled = Vec::with_capacity(weights.len());
    for ((row, bias), centred) in weights.chunks(inputs).zip(bias).zip(centred_bias) {
        *centred = bias
            + row
                .iter()
                .zip(means)
                .map(|(weight, mean)| weight * mean)
                .sum::<f32>();
        scaled.extend(row.iter().zip(&*gains).map(|(weight, gain)| weight / gain));
    }
    weights::pack::<S, Bytes>(&scaled, inputs, matrix);
}

/// Returns what a step is worth, and what zero stands for.
#[inline(always)]
fn round_to_bytes<S: Simd>(
    simd: S,
    row: &[f32],
    [gains, shifts]: [&[f32]; 2],
    quads: &mut [u32],
) -> [f32; 2] {
    let parts = || {
        let [row, gains, shifts] =
            [row, gains, shifts].map(|numbers| numbers.chunks_exact(S::FLOATS));
        row.zip(gains.zip(shifts))
    };
    let (mut lowest, mut highest) = (simd.spread(f32::MAX), simd.spread(f32::MIN));
    for (x, (gain, shift)) in parts() {
        let x = simd
            .load_floats(x)
            .mul_add(simd.load_floats(gain), simd.load_floats(shift));
        (lowest, highest) = (lowest.at_most(x), highest.at_least(x));
    }
    let zero = -(simd.spread(0.0) - lowest).largest();
    let step = (highest.largest() - zero) / f32::from(S::LARGEST_BYTE) + TINY;
    for (bytes, (x, (gain, shift))) in cast_slice_mut(quads)
        .chunks_exact_mut(S::FLOATS)
        .zip(parts())
    {
        let x = simd
            .load_floats(x)
            .mul_add(simd.load_floats(gain), simd.load_floats(shift));
        simd.store_bytes(bytes, (x - simd.spread(zero)) * simd.spread(step.recip()));
    }
    [step, zero]
}

/// Every processor leaves the room that crossed products need, so that all give the same answers.
#[inline(always)]
fn round_to_words<S: Simd>(simd: S, row: &[f32], quads: &mut [u32]) -> [f32; 2] {
    let step = rows::dot(simd, row, row).sqrt() / f32::from(crossed::LARGEST_INPUT) + TINY;
    let words = cast_slice_mut(quads).chunks_exact_mut(S::FLOATS);
    for (words, part) in words.zip(row.chunks_exact(S::FLOATS)) {
        simd.store_words(words, simd.load_floats(part) * simd.spread(step.recip()));
    }
    [step, 0.0]
}

/// The working space that a layer needs.
pub fn scratch_length(inputs: usize) -> usize {
    BLOCK * inputs / Words::PER_QUAD
}

/// Multiplies each row of `input` with a layer from [`pack_bytes`], which has its own bias.
#[inline(never)]
pub fn apply_bytes<S: Simd>(
    simd: S,
    input: (&[f32], usize),
    packed: &[f32],
    epilogue: Epilogue<'_>,
    output: (&mut [f32], usize),
    scratch: &mut [f32],
) {
    let (balance, rest) = packed.split_at(2 * input.1);
    let ((bias, matrix), balance) = (rest.split_at(output.1), balance.split_at(input.1).into());
    let epilogue = Epilogue {
        bias: Some(bias),
        ..epilogue
    };
    apply::<S, Bytes>(
        simd,
        #[inline(always)]
        |row, quads| round_to_bytes(simd, row, balance, quads),
        input,
        matrix,
        epilogue,
        output,
        scratch,
    );
}

/// The same, with 16-bit weights from [`weights::pack`].
#[inline(never)]
pub fn apply_words<S: Simd>(
    simd: S,
    input: (&[f32], usize),
    packed: &[f32],
    epilogue: Epilogue<'_>,
    output: (&mut [f32], usize),
    scratch: &mut [f32],
) {
    apply::<S, Words>(
        simd,
        #[inline(always)]
        |row, quads| round_to_words(simd, row, quads),
        input,
        packed,
        epilogue,
        output,
        scratch,
    );
}

fn apply<S: Simd, N: Integers>(
    simd: S,
    round: impl Fn(&[f32], &mut [u32]) -> [f32; 2],
    (input, inputs): (&[f32], usize),
    packed: &[f32],
    epilogue: Epilogue<'_>,
    (output, outputs): (&mut [f32], usize),
    scratch: &mut [f32],
) {
    let (depth, right) = (inputs / N::PER_QUAD, Right::of(packed, outputs));
    let blocks = input
        .chunks(BLOCK * inputs)
        .zip(output.chunks_mut(BLOCK * outputs));
    for (block, (input, output)) in blocks.enumerate() {
        let mut ranges = [[0.0; 2]; BLOCK];
        let quads = &mut scratch[..input.len() / N::PER_QUAD];
        simd.enable(
            #[inline(always)]
            || {
                let rows = input.chunks_exact(inputs).zip(&mut ranges);
                for ((row, range), quads) in rows.zip(cast_slice_mut(quads).chunks_exact_mut(depth))
                {
                    *range = round(row, quads);
                }
            },
        );
        let left = Left {
            quads: cast_slice(quads),
            depth,
            ranges: Some(&ranges),
        };
        let skip = epilogue.skip.map(|skip| &skip[block * BLOCK * outputs..]);
        let (own, target) = (Epilogue { skip, ..epilogue }, (&mut *output, outputs));
        if N::PER_QUAD == Words::PER_QUAD && crossed::suits(simd, &left, &right) {
            crossed::multiply(simd, left, right, own, target);
        } else {
            multiply::<S, N>(simd, left, right, own, target);
        }
        epilogue.activation.finish(simd, output);
    }
}
