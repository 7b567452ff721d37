//! Tribune's own NNUEs, in two shapes. Both read the men in king buckets, and have a linear bypass.

pub mod embedded;
pub mod flat;
pub mod layered;

use engine_core::{Color, Position, Square};

use super::board::Man;
use super::inputs::{Inputs, View, kingside_flip};
use super::transformer::Transformer;
use super::{Network, NnueError};
use crate::container::{self, ContainerError, Element, Tensors};
use crate::simd::LANES;

/// Six kinds of man for each side, on each square.
pub const BUCKET_INPUTS: usize = 12 * 64;
pub const OUTPUT_BUCKETS: usize = 8;
/// What an output of one is worth.
pub const OUTPUT_CENTIPAWNS: i32 = 128;
/// [`Output`](super::Output) is in sixteenths of a centipawn.
pub const OUTPUT_ONE: i32 = 16 * OUTPUT_CENTIPAWNS;
pub const WIDTH_RULE: &str = "width, which must be a multiple of 128 up to 4096";

pub fn decode(bytes: &[u8]) -> Result<Network, NnueError> {
    match container::holds::<layered::Shape>(bytes) {
        true => layered::decode(bytes),
        false => flat::decode(bytes),
    }
}

pub fn is_valid_width(width: usize) -> bool {
    (1..=4096).contains(&width) && width.is_multiple_of(4 * LANES)
}

fn check_width(width: usize) -> Result<(), ContainerError> {
    match is_valid_width(width) {
        true => Ok(()),
        false => Err(ContainerError::Corrupt(WIDTH_RULE.to_owned())),
    }
}

/// By the number of men on the board.
#[inline(always)]
pub fn output_bucket(position: &Position) -> usize {
    (position.occupied().count() - 1) / 4 % OUTPUT_BUCKETS
}

/// A division of the king's squares. Each side plays up the board with its king on the kingside.
pub trait KingBuckets: 'static {
    const COUNT: usize;
    const INPUTS: usize = Self::COUNT * BUCKET_INPUTS;
    /// The first layer's weights.
    type Weight: Element + Into<i16>;

    /// `file` is 0 for the e-file.
    fn bucket(rank: usize, file: usize) -> usize;

    /// A file's first layer, with this bypass.
    fn transformer(
        tensors: &Tensors,
        width: usize,
        linear: &[i32],
    ) -> Result<Transformer, NnueError> {
        Transformer::from_rows(
            &tensors.copy::<Self::Weight, Self::Weight>("input.bias", &[width])?,
            tensors.bytes::<Self::Weight>("input.weight", &[Self::INPUTS, width])?,
            linear,
        )
    }
}

impl<K: KingBuckets> Inputs for K {
    const HAS_BYTE_ROWS: bool = size_of::<K::Weight>() == 1;

    #[inline(always)]
    fn view(side: Color, king: Square) -> View {
        let flip = kingside_flip(side, king);
        let seen = king as usize ^ flip;
        let bucket = K::bucket(seen / 8, seen % 4);
        View {
            side,
            id: 2 * bucket + flip % 2,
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
