//! The catalogue. `docs/nets.md` says where its facts come from.

use super::{Entry, Slot};

const MIB: u64 = 1 << 20;
const FISHTEST: &str = "https://tests.stockfishchess.org/api/nn";
/// Holds only the nets that Stockfish's master branch has used.
const STOCKFISH_ARCHIVE: &str = "https://github.com/official-stockfish/networks/raw/master";

/// A Stockfish net's file is named after the start of its SHA-256.
macro_rules! stockfish {
    ($name:literal, $sha256:literal, $bytes:literal, $purpose:literal) => {
        Entry {
            name: $name,
            slot: Slot::Eval,
            file: concat!("nn-", $sha256, ".nnue"),
            sources: &[FISHTEST, STOCKFISH_ARCHIVE],
            bytes: $bytes,
            sha256: Some($sha256),
            licence: "CC0",
            purpose: $purpose,
            needs_gpu: false,
        }
    };
}

macro_rules! maia {
    ($rating:literal, $bytes:literal, $sha256:literal) => {
        Entry {
            name: concat!("maia-", $rating),
            slot: Slot::Weights,
            file: concat!("maia-", $rating, ".pb.gz"),
            sources: &["https://github.com/CSSLab/maia-chess/releases/download/v1.0"],
            bytes: $bytes,
            sha256: Some($sha256),
            licence: "GPL-3.0",
            purpose: concat!("Moves as people rated ", $rating, " do"),
            needs_gpu: false,
        }
    };
}

pub(super) const STOCKFISH_19: Entry =
    stockfish!("stockfish-19", "1a298aa575a0", 98_511_183, "The strongest");

pub(super) const LC0_BT4: Entry = Entry {
    name: "lc0-bt4",
    slot: Slot::Weights,
    file: "BT4-1024x15x32h-swa-6147500-policytune-332.pb.gz",
    sources: &["https://storage.lczero.org/files/networks-contrib"],
    bytes: 365 * MIB,
    sha256: None,
    licence: "not stated",
    purpose: "Lc0's strongest, for a large GPU",
    needs_gpu: true,
};

/// Every net, in the order in which `tribune nets list` shows them.
pub const ENTRIES: &[Entry] = &[
    STOCKFISH_19,
    Entry {
        sources: &[FISHTEST],
        ..stockfish!(
            "stockfish-19-light",
            "61e7af4bb97d",
            1_166_381,
            "For little memory"
        )
    },
    stockfish!(
        "stockfish-18",
        "c288c895ea92",
        108_919_594,
        "The big net of Stockfish 18"
    ),
    stockfish!(
        "stockfish-15.1",
        "ad9b42354671",
        47_001_499,
        "The net of Stockfish 15.1"
    ),
    LC0_BT4,
    Entry {
        name: "lc0-t1-512",
        file: "t1-512x15x8h-distilled-swa-3395000.pb.gz",
        bytes: 145 * MIB,
        purpose: "For a smaller GPU",
        ..LC0_BT4
    },
    Entry {
        name: "lc0-t1-256",
        file: "t1-256x10-distilled-swa-2432500.pb.gz",
        bytes: 35 * MIB,
        purpose: "Lc0's opinion on a CPU",
        needs_gpu: false,
        ..LC0_BT4
    },
    maia!(
        1100,
        1_313_193,
        "e1cf1cd0c96b8a4fa6a275f4b9fd54ed1ffebf9fe44641b9fceded310e9619c4"
    ),
    maia!(
        1200,
        1_249_692,
        "ead4ba953f233ae732999ebc1e2b675378148527ebcfad2f0acbc5e4c224d98e"
    ),
    maia!(
        1300,
        1_244_431,
        "36195f87bf4761834baa0bf87472b18509a7261a9d7d6f1a8443261369a733f2"
    ),
    maia!(
        1400,
        1_328_977,
        "d5353ea6766356dad2d28920c6692f37a5f30963767f1a3105d33b4d0af011e8"
    ),
    maia!(
        1500,
        1_258_199,
        "35ab6f20421d59e1df3b17c5a5016947af4c6761368ef84044a9a9c7619a9a00"
    ),
    maia!(
        1600,
        1_313_870,
        "d2c9e5948581acf4b9fc0b1e720c5dc0fe64ce80cfc4a239d3f8a42e1176c876"
    ),
    maia!(
        1700,
        1_313_415,
        "d277eacd792d340a30abb464dc65127254e65cac57abca17facc469889b96478"
    ),
    maia!(
        1800,
        1_289_431,
        "0031ad7c4256b1fd09fbebd28418d644d68b26cd2a45df4967ccf5c7ec9c4965"
    ),
    maia!(
        1900,
        1_262_607,
        "e2f565f42d7cd9f122557e6dc4eb84e5bbaedceda1d404dc485d3611c7c97a12"
    ),
];
