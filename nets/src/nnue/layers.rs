//! The layers after the first, whose inputs are bytes from 0 to 127 and whose weights are bytes.

use bytemuck::{cast, cast_ref, cast_slice, cast_slice_mut};

use super::file::{NnueError, Numbers};
use super::simd::{LANES, Line, QUADS, Simd};

/// The binary places in a hidden layer's weights.
pub const WEIGHT_SHIFT: u32 = 6;
/// The activation that stands for one.
pub const FULL: i32 = 127;
/// The width of the last hidden layer, and the padded width of its inputs.
pub const HIDDEN: usize = 32;
/// Separate sums that hide the latency of a multiply-add.
const CHAINS: usize = 4;

/// One evaluator's working memory.
pub struct Scratch {
    /// The first layer's activations, as bytes.
    pub activations: Vec<Line>,
    nonzero_quads: Vec<u32>,
}

impl Scratch {
    /// Room for the activations of two accumulators of `width` neurons.
    pub fn new(width: usize) -> Self {
        let lines = width / LANES;
        Self {
            activations: vec![Line::ZERO; lines],
            nonzero_quads: vec![0; lines * QUADS],
        }
    }
}

/// An affine layer of `16 * N` outputs. Inputs go four at a time, as one *quad*, and a line
/// holds the four weights of each of 16 outputs.
pub struct Affine<const N: usize> {
    biases: [Line; N],
    weights: Vec<[Line; N]>,
}

impl<const N: usize> Affine<N> {
    /// Reads a layer whose input at each place is the one that the file numbers `order[place]`.
    pub fn decode(numbers: &mut Numbers<'_>, order: &[usize]) -> Result<Self, NnueError> {
        let mut layer = Self {
            biases: [Line::ZERO; N],
            weights: vec![[Line::ZERO; N]; order.len() / 4],
        };
        numbers.read::<i32>(cast_slice_mut(&mut layer.biases))?;
        let mut row = vec![0_i8; order.len()];
        for output in 0..N * QUADS {
            numbers.read(&mut row)?;
            for (place, &input) in order.iter().enumerate() {
                cast_slice_mut(&mut layer.weights[place / 4])[4 * output + place % 4] = row[input];
            }
        }
        Ok(layer)
    }

    /// The layer's sums for the activations in `scratch`. Most quads are zero and are skipped.
    #[inline(always)]
    pub fn sparse<S: Simd>(&self, simd: S, scratch: &mut Scratch) -> [Line; N] {
        let inputs = &scratch.activations[..self.weights.len() / QUADS];
        let found = simd.find_nonzero_quads(inputs, &mut scratch.nonzero_quads);
        let (groups, rest) = scratch.nonzero_quads[..found].as_chunks::<CHAINS>();
        let quads: &[u32] = cast_slice(inputs);

        let mut chains = [[simd.zero(); N]; CHAINS];
        for group in groups {
            for (sums, &index) in chains.iter_mut().zip(group) {
                let index = index as usize;
                // SAFETY: `Simd` promises indices of quads in `inputs`, which was cut to no more
                // quads than there are weights.
                let (quad, weights) = unsafe {
                    (
                        quads.get_unchecked(index),
                        self.weights.get_unchecked(index),
                    )
                };
                multiply_add(simd, sums, *quad, weights);
            }
        }
        for &index in rest {
            let index = index as usize;
            multiply_add(simd, &mut chains[0], quads[index], &self.weights[index]);
        }
        self.total(simd, chains)
    }

    /// The sums of a layer with [`HIDDEN`] inputs.
    #[inline(always)]
    pub fn dense<S: Simd>(&self, simd: S, inputs: [u8; HIDDEN]) -> [Line; N] {
        let quads: [u32; HIDDEN / 4] = cast(inputs);
        let weights = &self.weights[..HIDDEN / 4];
        let mut chains = [[simd.zero(); N]; CHAINS];
        for index in 0..HIDDEN / 4 {
            multiply_add(
                simd,
                &mut chains[index % CHAINS],
                quads[index],
                &weights[index],
            );
        }
        self.total(simd, chains)
    }

    #[inline(always)]
    fn total<S: Simd>(&self, simd: S, chains: [[S::Vector; N]; CHAINS]) -> [Line; N] {
        let mut outputs = self.biases;
        for (at, output) in outputs.iter_mut().enumerate() {
            let mut sum = simd.load(output);
            for sums in &chains {
                sum = simd.add32(sum, sums[at]);
            }
            *output = simd.store(sum);
        }
        outputs
    }
}

#[inline(always)]
fn multiply_add<S: Simd, const N: usize>(
    simd: S,
    sums: &mut [S::Vector; N],
    quad: u32,
    weights: &[Line; N],
) {
    for (sum, line) in sums.iter_mut().zip(weights) {
        *sum = simd.add_quad_products(*sum, quad, line);
    }
}

/// The clipped activation of a hidden layer's sum.
#[inline(always)]
pub fn clipped(sum: i32) -> i32 {
    (sum >> WEIGHT_SHIFT).clamp(0, FULL)
}

/// The last hidden layer and the output neuron, which all of Stockfish's nets end with.
pub struct Tail {
    hidden: Affine<2>,
    bias: i32,
    weights: [i32; HIDDEN],
}

impl Tail {
    /// `order` is as for [`Affine::decode`].
    pub fn decode(numbers: &mut Numbers<'_>, order: [usize; HIDDEN]) -> Result<Self, NnueError> {
        let hidden = Affine::decode(numbers, &order)?;
        let (mut bias, mut weights) = ([0], [0_i8; HIDDEN]);
        numbers.read(&mut bias)?;
        numbers.read(&mut weights)?;
        Ok(Self {
            hidden,
            bias: bias[0],
            weights: weights.map(i32::from),
        })
    }

    #[inline(always)]
    pub fn propagate<S: Simd>(&self, simd: S, inputs: [u8; HIDDEN]) -> i32 {
        let sums = self.hidden.dense(simd, inputs);
        let sums: &[i32; HIDDEN] = cast_ref(&sums);
        let mut output = 0;
        for (&sum, weight) in sums.iter().zip(&self.weights) {
            output += clipped(sum) * weight;
        }
        self.bias.wrapping_add(output)
    }
}
