//! The table of Stockfish's architectures. A new release is a row here, with a set of
//! [`Inputs`](super::inputs::Inputs) or a [`StoredStack`] if it brings new ones. Name it too in
//! `SUPPORTED`, in `file/error.rs`.

use std::path::Path;

use super::Network;
use super::file::Block::{Men, Psqt, Relations};
use super::file::{Family, NetFile, NnueError, PSQT_BUCKETS};
use super::half_kp::HalfKpNet;
use super::inputs::{HalfKa, HalfKaThreats, HalfKaThreatsPairs, MirroredMen};
use super::paired::Paired;
use super::scale::Scale;
use super::stacks::{DenseStack, SkipStack, StoredStack};

type Decode = fn(&NetFile) -> Result<Network, NnueError>;

const FAMILIES: [(&Family, Decode); 5] = [
    (&HALF_KP, HalfKpNet::decode),
    (&HALF_KA, Paired::<HalfKa, 7, SkipStack>::decode),
    (&THREATS, Paired::<HalfKaThreats, 8, SkipStack>::decode),
    (
        &PAWN_PAIRS,
        Paired::<HalfKaThreatsPairs, 8, DenseStack>::decode,
    ),
    (&LIGHT, Paired::<MirroredMen, 8, DenseStack>::decode),
];

/// Reads a file of any of the families.
pub fn load(path: &Path) -> Result<Network, NnueError> {
    let file = NetFile::read(path, &FAMILIES.map(|(family, _)| family))?;
    let hash = file.format.family.hash;
    let row = FAMILIES.iter().find(|(family, _)| family.hash == hash);
    let (_, decode) = row.ok_or(NnueError::UnknownArchitecture(hash))?;
    decode(&file)
}

/// Stockfish 12, 13.
pub const HALF_KP: Family = Family {
    inputs: "HalfKP",
    version: 0x7af3_2f16,
    hash: 0x5d69_d5b8,
    blocks: &[Men(41_024)],
    stacks: 1,
    shapes: HalfKpNet::shapes,
    scale: Scale::new(3040, 0, 0),
    scales_by_width: &[],
};

/// Stockfish 15.1 to 17.1.
pub const HALF_KA: Family = Family {
    inputs: "HalfKAv2_hm",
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
};

/// Stockfish 18.
pub const THREATS: Family = Family {
    inputs: "HalfKAv2_hm+FullThreats",
    version: 0x7af3_2f20,
    hash: 0x8f23_4cb8,
    blocks: &[Relations(79_856), Men(22_528), Psqt(79_856 + 22_528)],
    stacks: PSQT_BUCKETS,
    shapes: SkipStack::shapes,
    scale: Scale::new(5530, 21, 11),
    scales_by_width: &[],
};

/// Stockfish 19.
pub const PAWN_PAIRS: Family = Family {
    inputs: "HalfKAv2_hm+FullThreats+PP_3Wide",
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
};

/// Stockfish 19 Lite.
pub const LIGHT: Family = Family {
    inputs: "P_hm",
    version: 0x6a44_8afa,
    hash: 0x6f23_4cb8,
    blocks: &[Men(768), Psqt(768)],
    stacks: PSQT_BUCKETS,
    shapes: DenseStack::shapes,
    scale: Scale::new(5030, 21, 11),
    scales_by_width: &[],
};
