//! The architecture that a header names, and the sizes that follow from it.

use std::fmt;

use super::{NnueError, Numbers};
use crate::nnue::scale::Scale;

pub const PSQT_BUCKETS: usize = 8;
/// The kernels work on this many neurons at a time.
const WIDTH_STEP: usize = 128;
const WIDEST: usize = 8192;

/// A section of the first layer's weights, with the number of inputs that it serves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Block {
    /// 16-bit weights of men on squares.
    Men(usize),
    /// 8-bit weights of threats or pawn pairs, which are never compressed.
    Relations(usize),
    /// 32-bit PSQT weights. These blocks count through the relations and then the men.
    Psqt(usize),
}

/// One of the constructors of [`Block`].
pub type BlockKind = fn(usize) -> Block;

impl Block {
    /// The number of inputs, if the block is of this kind.
    pub fn inputs_if(self, kind: BlockKind) -> Option<usize> {
        let (Self::Men(inputs) | Self::Relations(inputs) | Self::Psqt(inputs)) = self;
        (kind(inputs) == self).then_some(inputs)
    }
}

/// The inputs, padding included, and the outputs of each layer in a stack.
pub type Shapes = [(usize, usize); 3];

/// Nets that differ only in the width of their first layer.
pub struct Family {
    /// Stockfish's names for the inputs.
    pub inputs: &'static str,
    /// The file's first word.
    pub version: u32,
    /// The hash of the inputs, before the width is mixed in.
    pub hash: u32,
    /// The first layer's weights, in the file's order.
    pub blocks: &'static [Block],
    pub stacks: usize,
    /// A stack's layers, given the width.
    pub shapes: fn(usize) -> Shapes,
    pub scale: Scale,
    /// Widths that belong to releases whose nets were trained to another scale.
    pub scales_by_width: &'static [(usize, Scale)],
}

#[derive(Clone, Copy)]
pub struct Format {
    pub family: &'static Family,
    /// The neurons in one side's accumulator.
    pub width: usize,
}

impl Format {
    /// From the header's version and hash, and the hash before the first layer, which holds the width.
    pub fn identify(
        families: &[&'static Family],
        version: u32,
        hash: u32,
        input_hash: u32,
    ) -> Option<Self> {
        let families = families.iter().copied().filter(|f| f.version == version);
        let candidates = families.map(|family| Self {
            family,
            width: (input_hash ^ family.hash) as usize / 2,
        });
        candidates
            .filter(|format| (1..=WIDEST).contains(&format.width))
            .filter(|format| format.width.is_multiple_of(WIDTH_STEP))
            .find(|format| format.input_hash() == input_hash && format.hash() == hash)
    }

    pub fn hash(self) -> u32 {
        self.input_hash() ^ self.layers_hash()
    }

    pub fn input_hash(self) -> u32 {
        self.family.hash ^ (2 * self.width as u32)
    }

    pub fn layers_hash(self) -> u32 {
        let affine =
            |hash: u32, outputs: usize| hash.rotate_right(1) ^ (0xcc03_dae4 + outputs as u32);
        let clipped = |hash: u32| hash.wrapping_add(0x538d_24c7);
        let [second, third, last] = self.layer_shapes().map(|(_, outputs)| outputs);
        let inputs = 0xec42_e90d ^ (2 * self.width as u32);
        affine(
            clipped(affine(clipped(affine(inputs, second)), third)),
            last,
        )
    }

    /// Reads the hash that opens each stack of layers.
    pub fn check_layers(self, numbers: &mut Numbers<'_>) -> Result<(), NnueError> {
        let mut hash = [0_i32];
        numbers.read(&mut hash)?;
        if hash[0].cast_unsigned() != self.layers_hash() {
            return Err(NnueError::Corrupt("hash of the hidden layers"));
        }
        Ok(())
    }

    /// The inputs in all blocks of a kind.
    pub fn inputs(self, kind: BlockKind) -> usize {
        let blocks = self.family.blocks.iter();
        blocks.filter_map(|block| block.inputs_if(kind)).sum()
    }

    pub fn layer_shapes(self) -> Shapes {
        (self.family.shapes)(self.width)
    }

    pub fn scale(self) -> Scale {
        let mut scales = self.family.scales_by_width.iter();
        let special = scales.find(|(width, _)| *width == self.width);
        special.map_or(self.family.scale, |&(_, scale)| scale)
    }

    /// Each stack is a hash, then for each layer its 32-bit biases and 8-bit weights.
    pub fn layer_bytes(self) -> usize {
        let layers = self
            .layer_shapes()
            .map(|(inputs, outputs)| outputs * (4 + inputs));
        self.family.stacks * (4 + layers.iter().sum::<usize>())
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.family.inputs, self.width)
    }
}
