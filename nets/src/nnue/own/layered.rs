//! The layered shape: neurons multiplied in pairs, under hidden layers of 16 and 32.

use bytemuck::{cast, cast_slice};
use serde::{Deserialize, Serialize};

use super::{KingBuckets, OUTPUT_BUCKETS, OUTPUT_ONE, check_width};
use crate::container::{self, Contents};
use crate::nnue::layers::{Affine, Scratch};
use crate::nnue::paired::Paired;
use crate::nnue::scale::Scale;
use crate::nnue::stacks::Stack;
use crate::nnue::{Network, NnueError};
use crate::simd::{LANES, Line, QUADS, Simd};

/// The second layer's sums. Each is activated twice: clipped, and squared.
pub const SECOND: usize = QUADS;
pub const THIRD: usize = LANES;
/// What stands for one in a byte: a weight of the first two layers, or the product of a pair.
pub const BYTE_ONE: i32 = 128;
/// What stands for one in the later activations, and in the third layer's weights.
pub const WORD_ONE: i32 = 1024;
pub const OUTPUT_WEIGHT_ONE: i32 = 256;
/// A neuron has a bit more than its weights, and is clipped just short of one.
pub const NEURON_BITS: i32 = BYTE_ONE.ilog2() as i32 + 1;

/// The shape that a file declares.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Shape {
    pub width: usize,
}

impl Contents for Shape {
    const KIND: &'static str = "layered NNUE";
}

/// Finer where kings stand most.
pub struct Buckets;

impl KingBuckets for Buckets {
    const COUNT: usize = 12;
    type Weight = i8;

    #[inline(always)]
    fn bucket(rank: usize, file: usize) -> usize {
        match rank {
            0 => file,
            1..4 => 2 + 2 * rank + file / 2,
            _ => 8 + rank / 2,
        }
    }
}

pub fn decode(bytes: &[u8]) -> Result<Network, NnueError> {
    let (Shape { width }, tensors) = container::open(bytes)?;
    check_width(width)?;
    // `Paired` halves the difference of the two sides' sums.
    let linear = tensors.copy::<i32, i32>("input.linear", &[Buckets::INPUTS])?;
    let linear = Vec::from_iter(linear.iter().map(|weight| weight.wrapping_mul(2)));
    let transformer = Buckets::transformer(&tensors, width, &linear)?;

    const BUCKETS: usize = OUTPUT_BUCKETS;
    let second = tensors.bytes::<i8>("second.weight", &[BUCKETS, SECOND, width])?;
    let second_biases = tensors.copy::<i32, Line>("second.bias", &[BUCKETS, SECOND])?;
    let third = tensors.copy::<i16, _>("third.weight", &[BUCKETS, 2 * SECOND, THIRD])?;
    let third_biases = tensors.copy::<i32, _>("third.bias", &[BUCKETS, THIRD])?;
    let output = tensors.copy::<i16, _>("output.weight", &[BUCKETS, 2 * SECOND + THIRD])?;
    let output_biases = tensors.copy::<i32, _>("output.bias", &[BUCKETS])?;
    let stack = |bucket: usize, order: &[usize]| Layers {
        second: Affine::new(
            [second_biases[bucket]],
            cast_slice(&second[bucket * SECOND * width..][..SECOND * width]),
            order,
        ),
        third: interleaved(&third[bucket]),
        third_biases: third_biases[bucket],
        output: output[bucket],
        output_bias: output_biases[bucket],
    };
    Paired::<Buckets, NEURON_BITS, Layers>::assemble(
        format!("Tribune layered NNUE {width}"),
        Scale::SIXTEENTHS,
        transformer,
        |order| Ok((0..BUCKETS).map(|bucket| stack(bucket, order)).collect()),
    )
}

/// For each two inputs, their weights side by side for each output.
fn interleaved(weights: &[[i16; THIRD]; 2 * SECOND]) -> [[Line; 2]; SECOND] {
    std::array::from_fn(|pair| {
        let both = |output: usize| [weights[2 * pair][output], weights[2 * pair + 1][output]];
        cast(std::array::from_fn::<_, THIRD, _>(both))
    })
}

/// All that follows the pairs, in one output bucket.
struct Layers {
    second: Affine<1>,
    third: [[Line; 2]; SECOND],
    third_biases: [Line; 2],
    /// For the second layer's activations, and for the third's.
    output: [Line; 2],
    output_bias: i32,
}

impl Stack for Layers {
    #[inline(always)]
    fn propagate<S: Simd>(&self, simd: S, scratch: &mut Scratch) -> i32 {
        const WORD_BITS: u32 = WORD_ONE.ilog2();
        let sums: [i32; SECOND] = cast(self.second.sparse(simd, scratch));
        let mut second = [0_i16; 2 * SECOND];
        for (at, sum) in sums.into_iter().enumerate() {
            let level = (sum >> (2 * BYTE_ONE.ilog2() - WORD_BITS)).clamp(-WORD_ONE, WORD_ONE);
            second[at] = level.max(0) as i16;
            second[SECOND + at] = ((level * level) >> WORD_BITS) as i16;
        }

        let pairs: [u32; SECOND] = cast(second);
        let sums: [i32; THIRD] = cast(simd.word_layer(&self.third_biases, &pairs, &self.third));
        let mut third = [0_i16; THIRD];
        for (activation, sum) in third.iter_mut().zip(sums) {
            *activation = (sum >> WORD_BITS).clamp(0, WORD_ONE) as i16;
        }

        let [of_second, of_third] = &self.output;
        let products = simd.add32(
            simd.pair_products(simd.load(&cast(second)), simd.load(of_second)),
            simd.pair_products(simd.load(&cast(third)), simd.load(of_third)),
        );
        let mut total = 0_i32;
        for product in cast::<_, [i32; QUADS]>(simd.store(products)) {
            total = total.wrapping_add(product);
        }
        (total / (WORD_ONE * OUTPUT_WEIGHT_ONE / OUTPUT_ONE)).wrapping_add(self.output_bias)
    }
}
