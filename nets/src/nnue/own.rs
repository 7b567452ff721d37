//! Tribune's own NNUE: one wide layer over king-bucketed pieces, squared, with a linear bypass.

use bytemuck::{cast, cast_ref};
use engine_core::{Color, Position, Square};
use serde::{Deserialize, Serialize};

use super::architecture::Architecture;
use super::board::Man;
use super::inputs::{Inputs, View};
use super::layers::Scratch;
use super::scale::Scale;
use super::transformer::Transformer;
use super::{NnueError, Output};
use crate::container::{self, ContainerError, Contents};
use crate::simd::{LANES, Line, QUADS, Simd};

/// Six kinds of man for each side, on each square.
pub const BUCKET_INPUTS: usize = 12 * 64;
pub const KING_BUCKETS: usize = 4;
pub const INPUTS: usize = KING_BUCKETS * BUCKET_INPUTS;
pub const OUTPUT_BUCKETS: usize = 8;
/// The integers that stand for one in the first layer, and in the output layer. An activation
/// times an output weight must fit in 16 bits.
pub const NEURON_ONE: i16 = 255;
pub const WEIGHT_ONE: i16 = 64;
/// What an output of one is worth.
pub const OUTPUT_CENTIPAWNS: i32 = 128;
/// [`Output`] is in sixteenths of a centipawn.
pub const OUTPUT_ONE: i32 = 16 * OUTPUT_CENTIPAWNS;

/// The shape that a file declares.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Shape {
    pub width: usize,
}

impl Contents for Shape {
    const KIND: &'static str = "NNUE";
}

impl Shape {
    pub const RULE: &'static str = "width, which must be a multiple of 128 up to 4096";

    pub fn is_valid(self) -> bool {
        (1..=4096).contains(&self.width) && self.width.is_multiple_of(4 * LANES)
    }
}

pub struct Own {
    transformer: Transformer,
    /// For each output bucket, the weights of the mover's neurons and then of the other side's.
    output_weights: Vec<Line>,
    output_biases: Vec<i32>,
    scale: Scale,
}

impl Own {
    pub fn decode(bytes: &[u8]) -> Result<Self, NnueError> {
        let (shape @ Shape { width }, tensors) = container::open(bytes)?;
        if !shape.is_valid() {
            return Err(ContainerError::Corrupt(Shape::RULE.to_owned()).into());
        }
        Ok(Self {
            transformer: Transformer::from_rows(
                tensors.bytes::<i16>("input.bias", &[width])?,
                tensors.bytes::<i16>("input.weight", &[INPUTS, width])?,
                &tensors.copy::<i32, i32>("input.linear", &[INPUTS])?,
            )?,
            output_weights: tensors.copy::<i16, _>("output.weight", &[OUTPUT_BUCKETS, 2, width])?,
            output_biases: tensors.copy::<i32, _>("output.bias", &[OUTPUT_BUCKETS])?,
            scale: Scale::SIXTEENTHS,
        })
    }
}

/// By the number of men on the board.
#[inline(always)]
pub fn output_bucket(position: &Position) -> usize {
    (position.occupied().count() - 1) / 4 % OUTPUT_BUCKETS
}

impl Inputs for Own {
    /// The side plays up the board with its king on the kingside. The buckets are a king still in
    /// the centre, a castled one, one on the next two ranks, and one further out.
    #[inline(always)]
    fn view(side: Color, king: Square) -> View {
        let mirrored = king as usize % 8 < 4;
        let flip = side.fold_wb(0, 56) | if mirrored { 7 } else { 0 };
        let seen = king as usize ^ flip;
        let bucket = match (seen / 8, seen % 8) {
            (0, ..6) => 0,
            (0..2, 6..) => 1,
            (..3, _) => 2,
            _ => 3,
        };
        View {
            side,
            id: 2 * bucket + usize::from(mirrored),
            flip,
            first_input: bucket * BUCKET_INPUTS,
        }
    }

    #[inline(always)]
    fn input(view: View, man: Man, square: Square) -> Option<usize> {
        let plane = 6 * man.enmity(view.side) + man.kind();
        Some(view.first_input + 64 * plane + (square as usize ^ view.flip))
    }
}

impl Architecture for Own {
    type Inputs = Self;

    fn description(&self) -> String {
        format!("Tribune NNUE {}", self.transformer.width())
    }

    #[inline(always)]
    fn transformer(&self) -> &Transformer {
        &self.transformer
    }

    #[inline(always)]
    fn scale(&self) -> &Scale {
        &self.scale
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
