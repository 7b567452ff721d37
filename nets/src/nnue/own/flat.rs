//! The flat shape: one wide layer, clipped and squared, under the output.

use std::sync::Arc;

use bytemuck::{cast, cast_ref};
use engine_core::Position;
use serde::{Deserialize, Serialize};

use super::{KingBuckets, OUTPUT_BUCKETS, OUTPUT_ONE, check_width, output_bucket};
use crate::container::{self, Contents};
use crate::nnue::architecture::Architecture;
use crate::nnue::layers::Scratch;
use crate::nnue::scale::Scale;
use crate::nnue::transformer::Transformer;
use crate::nnue::{Network, NnueError, Output};
use crate::simd::{Line, QUADS, Simd};

/// The integers that stand for one in the first layer, and in the output layer. An activation
/// times an output weight must fit in 16 bits.
pub const NEURON_ONE: i16 = 255;
pub const WEIGHT_ONE: i16 = 64;

/// The shape that a file declares.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Shape {
    pub width: usize,
}

impl Contents for Shape {
    const KIND: &'static str = "NNUE";
}

/// A king still in the centre, a castled one, one on the next two ranks, and one further out.
pub struct Buckets;

impl KingBuckets for Buckets {
    const COUNT: usize = 4;
    type Weight = i16;

    #[inline(always)]
    fn bucket(rank: usize, file: usize) -> usize {
        match (rank, file) {
            (0, ..2) => 0,
            (0..2, 2..) => 1,
            (..3, _) => 2,
            _ => 3,
        }
    }
}

struct Flat {
    transformer: Transformer,
    /// For each output bucket, the weights of the mover's neurons and then of the other side's.
    output_weights: Vec<Line>,
    output_biases: Vec<i32>,
}

pub fn decode(bytes: &[u8]) -> Result<Network, NnueError> {
    let (Shape { width }, tensors) = container::open(bytes)?;
    check_width(width)?;
    let linear = tensors.copy::<i32, i32>("input.linear", &[Buckets::INPUTS])?;
    Ok(Network(Arc::new(Flat {
        transformer: Buckets::transformer(&tensors, width, &linear)?,
        output_weights: tensors.copy::<i16, _>("output.weight", &[OUTPUT_BUCKETS, 2, width])?,
        output_biases: tensors.copy::<i32, _>("output.bias", &[OUTPUT_BUCKETS])?,
    })))
}

impl Architecture for Flat {
    type Inputs = Buckets;

    fn description(&self) -> String {
        format!("Tribune NNUE {}", self.transformer.width())
    }

    #[inline(always)]
    fn transformer(&self) -> &Transformer {
        &self.transformer
    }

    #[inline(always)]
    fn scale(&self) -> &Scale {
        &Scale::SIXTEENTHS
    }

    #[inline(always)]
    fn propagate<S: Simd>(
        &self,
        simd: S,
        accumulators: [&[Line]; 2],
        position: &Position,
        _scratch: &mut Scratch,
    ) -> Output {
        const SUM_ONE: i64 = NEURON_ONE as i64 * NEURON_ONE as i64 * WEIGHT_ONE as i64;
        let (bucket, lines) = (output_bucket(position), accumulators[0].len() - 1);
        let (mut sums, mut linear) = (simd.zero(), [0; 2]);
        for side in 0..2 {
            let weights = &self.output_weights[(2 * bucket + side) * lines..][..lines];
            for (neurons, weights) in accumulators[side].iter().zip(weights) {
                let clipped = simd.clip16(simd.load(neurons), NEURON_ONE);
                let weighted = simd.mul16(clipped, simd.load(weights));
                sums = simd.add32(sums, simd.pair_products(weighted, clipped));
            }
            linear[side] = cast_ref::<_, [i32; QUADS]>(&accumulators[side][lines])[0];
        }
        let mut sum = 0;
        for lane in cast::<_, [i32; QUADS]>(simd.store(sums)) {
            sum += i64::from(lane);
        }
        let hidden = (sum * i64::from(OUTPUT_ONE) / SUM_ONE) as i32;
        Output {
            psqt: linear[0].wrapping_sub(linear[1]),
            positional: hidden.wrapping_add(self.output_biases[bucket]),
        }
    }
}
