//! The table of Stockfish's architectures. A new release is a row here, with a set of
//! [`Inputs`](super::inputs::Inputs) or a [`StoredStack`] if it brings new ones.

use super::Network;
use super::file::Block::{self, Men, Psqt, Relations};
use super::file::{NetFile, NnueError, PSQT_BUCKETS};
use super::half_kp::HalfKpNet;
use super::inputs::{HalfKa, HalfKaThreats, HalfKaThreatsPairs, MirroredMen};
use super::layers::Shapes;
use super::paired::Paired;
use super::scale::Scale;
use super::stacks::{DenseStack, SkipStack, StoredStack};

/// Nets that differ only in the width of their first layer.
pub struct Family {
    /// Stockfish's names for the inputs.
    pub inputs: &'static str,
    pub releases: &'static str,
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
    pub decode: fn(&NetFile) -> Result<Network, NnueError>,
}

pub const FAMILIES: [&Family; 5] = [&HALF_KP, &HALF_KA, &THREATS, &PAWN_PAIRS, &LIGHT];

pub const HALF_KP: Family = Family {
    inputs: "HalfKP",
    releases: "12, 13",
    version: 0x7af3_2f16,
    hash: 0x5d69_d5b8,
    blocks: &[Men(41_024)],
    stacks: 1,
    shapes: HalfKpNet::shapes,
    scale: Scale::new(3040, 0, 0),
    scales_by_width: &[],
    decode: HalfKpNet::decode,
};

pub const HALF_KA: Family = Family {
    inputs: "HalfKAv2_hm",
    releases: "15.1 to 17.1",
    version: 0x7af3_2f20,
    hash: 0x7f23_4cb8,
    blocks: &[Men(22_528), Psqt(22_528)],
    stacks: PSQT_BUCKETS,
    shapes: SkipStack::shapes,
    scale: Scale::new(5190, 21, 11),
    scales_by_width: &[
        (128, Scale::new(5160, 21, 11)),
        (1024, Scale::new(4980, 32, 0)),
        (1536, Scale::new(5230, 27, 0)),
        (2560, Scale::new(5870, 28, 16)),
    ],
    decode: Paired::<HalfKa, 7, SkipStack>::decode,
};

pub const THREATS: Family = Family {
    inputs: "HalfKAv2_hm+FullThreats",
    releases: "18",
    version: 0x7af3_2f20,
    hash: 0x8f23_4cb8,
    blocks: &[Relations(79_856), Men(22_528), Psqt(79_856 + 22_528)],
    stacks: PSQT_BUCKETS,
    shapes: SkipStack::shapes,
    scale: Scale::new(5530, 21, 11),
    scales_by_width: &[],
    decode: Paired::<HalfKaThreats, 8, SkipStack>::decode,
};

pub const PAWN_PAIRS: Family = Family {
    inputs: "HalfKAv2_hm+FullThreats+PP_3Wide",
    releases: "19",
    version: 0x6a44_8afa,
    hash: 0xcb68_5b13,
    blocks: &[
        Relations(59_808),
        Psqt(59_808),
        Relations(4_560),
        Psqt(4_560),
        Men(22_528),
        Psqt(22_528),
    ],
    stacks: PSQT_BUCKETS,
    shapes: DenseStack::shapes,
    scale: Scale::new(5580, 21, 11),
    scales_by_width: &[],
    decode: Paired::<HalfKaThreatsPairs, 8, DenseStack>::decode,
};

pub const LIGHT: Family = Family {
    inputs: "P_hm",
    releases: "19 Lite",
    version: 0x6a44_8afa,
    hash: 0x6f23_4cb8,
    blocks: &[Men(768), Psqt(768)],
    stacks: PSQT_BUCKETS,
    shapes: DenseStack::shapes,
    scale: Scale::new(5030, 21, 11),
    scales_by_width: &[],
    decode: Paired::<MirroredMen, 8, DenseStack>::decode,
};

/// The clause that ends the refusal of an architecture.
pub fn supported() -> String {
    let releases = FAMILIES.map(|family| family.releases).join(", ");
    format!("the supported nets are those of Stockfish {releases}")
}
