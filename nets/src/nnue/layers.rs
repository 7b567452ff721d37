//! The layers after the first, whose inputs are bytes from 0 to 127 and whose weights are bytes.

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::file::{NnueError, Numbers};
use crate::simd::{LANES, Line, QUADS, Simd};

/// The binary places in a hidden layer's weights.
pub const WEIGHT_SHIFT: u32 = 6;
/// The activation that stands for one.
pub const FULL: i32 = 127;
/// The width of the last hidden layer, and the padded width of its inputs.
pub const HIDDEN: usize = 32;
/// In an order of inputs, marks a place whose weights are zero.
pub const UNUSED_INPUT: usize = usize::MAX;
/// Separate sums that hide the latency of a multiply-add.
const CHAINS: usize = 4;

/// One evaluator's working memory.
pub struct Scratch {
    /// The first layer's activations, as bytes. At least one line after them stays zero.
    pub activations: Vec<Line>,
    nonzero_quads: Vec<u32>,
}

impl Scratch {
    /// Room for the activations of two accumulators of `width` neurons.
    pub fn new(width: usize) -> Self {
        let lines = width / LANES + 1;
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
    /// For each quad, and for one more that pads lists of quads.
    weights: Vec<[Line; N]>,
}

impl<const N: usize> Affine<N> {
    /// A layer whose input at each place is the one that each of the `rows` has at `order[place]`.
    pub fn new(biases: [Line; N], rows: &[i8], order: &[usize]) -> Self {
        let mut weights = vec![[Line::ZERO; N]; order.len() / 4 + 1];
        for (output, row) in rows.chunks(order.len()).enumerate() {
            for (place, &input) in order.iter().enumerate() {
                let weight = if input == UNUSED_INPUT { 0 } else { row[input] };
                cast_slice_mut(&mut weights[place / 4])[4 * output + place % 4] = weight;
            }
        }
        Self { biases, weights }
    }

    /// Reads the biases and the rows for [`Affine::new`].
    pub fn decode(numbers: &mut Numbers<'_>, order: &[usize]) -> Result<Self, NnueError> {
        let (mut biases, mut rows) = ([Line::ZERO; N], vec![0_i8; N * QUADS * order.len()]);
        numbers.read::<i32>(cast_slice_mut(&mut biases))?;
        numbers.read(&mut rows)?;
        Ok(Self::new(biases, &rows, order))
    }

    /// The layer's sums for the activations in `scratch`. Most quads are zero and are skipped.
    #[inline(always)]
    pub fn sparse<S: Simd>(&self, simd: S, scratch: &mut Scratch) -> [Line; N] {
        let padding = self.weights.len() - 1;
        let inputs = &scratch.activations[..padding / QUADS];
        let quads: &[u32] = &cast_slice(&scratch.activations)[..=padding];
        let indices = &mut scratch.nonzero_quads[..];
        let found = simd.find_nonzero_quads(inputs, indices);
        // Filling the last group with a zero quad saves a loop of unpredictable length.
        indices[found..found + CHAINS].fill(padding as u32);
        let groups = indices[..found + CHAINS - 1].as_chunks::<CHAINS>().0;

        let mut chains = [[simd.zero(); N]; CHAINS];
        for group in groups {
            for (place, &index) in group.iter().enumerate() {
                let (sums, index) = (&mut chains[Self::chain::<S>(place)], index as usize);
                // SAFETY: an index is `padding`, or by `Simd`'s promise that of a quad in `inputs`,
                // which is lower. Both slices reach to `padding`.
                let (quad, weights) = unsafe {
                    (
                        quads.get_unchecked(index),
                        self.weights.get_unchecked(index),
                    )
                };
                multiply_add(simd, sums, *quad, weights);
            }
        }
        self.total(simd, chains)
    }

    /// The sums of a layer with `INPUTS` quads.
    #[inline(always)]
    pub fn dense<S: Simd, const INPUTS: usize>(&self, simd: S, quads: [u32; INPUTS]) -> [Line; N] {
        let weights = &self.weights[..INPUTS];
        let mut chains = [[simd.zero(); N]; CHAINS];
        for group in 0..INPUTS / CHAINS {
            for place in 0..CHAINS {
                let (sums, index) = (&mut chains[Self::chain::<S>(place)], group * CHAINS + place);
                multiply_add(simd, sums, quads[index], &weights[index]);
            }
        }
        self.total(simd, chains)
    }

    /// The chain for a place in a group. A wide layer uses fewer where registers would run out.
    #[inline(always)]
    fn chain<S: Simd>(place: usize) -> usize {
        match S::HOLDS_16_LINES {
            true => place,
            false => place % (CHAINS / N),
        }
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
        *sum = simd.add_byte_products(*sum, simd.splat(quad), line);
    }
}

/// The clipped activations of a hidden layer's sums.
#[inline(always)]
pub fn clipped<const N: usize>(mut sums: [i32; N]) -> [i32; N] {
    for sum in &mut sums {
        *sum = (*sum >> WEIGHT_SHIFT).clamp(0, FULL);
    }
    sums
}

/// The last hidden layer and the output neuron, with which Stockfish's nets end up to release 18.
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

    /// Whether the first half of the inputs has any weight, and whether the second has.
    pub fn used_halves(&self) -> [bool; 2] {
        let (low, high) = self.hidden.weights.split_at(HIDDEN / 8);
        [low, high].map(|half| cast_slice::<_, u8>(half).iter().any(|&weight| weight != 0))
    }

    #[inline(always)]
    pub fn propagate<S: Simd>(&self, simd: S, [low, high]: [[i32; QUADS]; 2]) -> i32 {
        let inputs: [u32; HIDDEN / 4] = cast([simd.narrow(low), simd.narrow(high)]);
        let activations = clipped::<HIDDEN>(cast(self.hidden.dense(simd, inputs)));
        let mut output = 0;
        for (activation, weight) in activations.iter().zip(&self.weights) {
            output += activation * weight;
        }
        self.bias.wrapping_add(output)
    }
}
