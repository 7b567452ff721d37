//! The refusals of a net file.

use std::io;

/// The clause that ends the refusal of an architecture.
const SUPPORTED: &str =
    "the supported nets are those of Stockfish 12, 13, 15.1 to 17.1, 18, 19, 19 Lite";

/// Why a net file was refused. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NnueError {
    /// The system could not read it.
    #[error("cannot read the file: {0}")]
    Io(io::Error),
    /// It is a folder, a pipe or a device.
    #[error("not a regular file")]
    NotAFile,
    /// It does not start as any known NNUE file does.
    #[error("not an NNUE file, or one of an unknown architecture (version {0:08X}): {SUPPORTED}")]
    UnknownVersion(u32),
    /// It is an NNUE file with other inputs or layers.
    #[error("unknown NNUE architecture {0:08X}: {SUPPORTED}")]
    UnknownArchitecture(u32),
    /// It has a known header, and whole layers of other sizes.
    #[error("unknown NNUE architecture {0:08X}, or a damaged file: {SUPPORTED}")]
    UnknownSizes(u32),
    /// It has Stockfish 15.1's header, but the layers of the release before.
    #[error(
        "unsupported NNUE architecture: that of Stockfish 15, which lacks 15.1's squared activations; {SUPPORTED}"
    )]
    Stockfish15,
    /// It ends too soon.
    #[error("truncated NNUE file: its {length} bytes end in the {section}")]
    Truncated {
        /// The file's length.
        length: u64,
        /// The part that is incomplete.
        section: &'static str,
    },
    /// It goes on after the last layer.
    #[error("oversized NNUE file: it has {length} bytes, and its net ends after {expected}")]
    Oversized {
        /// The file's length.
        length: u64,
        /// The length that its header and sections imply.
        expected: u64,
    },
    /// A part of it contradicts the header.
    #[error("corrupt NNUE file: bad {0}")]
    Corrupt(&'static str),
    /// It is in Tribune's own format, and cannot be used.
    #[error(transparent)]
    Own(#[from] crate::container::ContainerError),
    /// There is no room for so many bytes.
    #[error("not enough memory for the net's {0} bytes")]
    Memory(usize),
}

impl From<io::Error> for NnueError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
