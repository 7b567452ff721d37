//! Net files: finding their sections, and refusing bad ones before anything large is allocated.

mod format;
mod numbers;

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

pub use format::{Family, Format, PSQT_BUCKETS};
pub use numbers::Numbers;

/// Opens a compressed section, and is followed by the section's length.
pub const LEB128_MARK: &[u8; 17] = b"COMPRESSED_LEB128";
const LONGEST_DESCRIPTION: u64 = 1 << 20;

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
    /// It does not start as an NNUE file does.
    #[error("not an NNUE file of Stockfish 12 to 18: unknown version {0:08X}")]
    UnknownVersion(u32),
    /// It is an NNUE file with other inputs or layers.
    #[error(
        "unknown NNUE architecture {0:08X}: HalfKP (Stockfish 12 and 13) and HalfKAv2_hm \
         (Stockfish 15.1 to 18) are supported"
    )]
    UnknownArchitecture(u32),
    /// It has Stockfish 15.1's header, but the layers of the release before.
    #[error(
        "unsupported NNUE architecture: that of Stockfish 15, which lacks 15.1's squared activations"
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

struct Section {
    name: &'static str,
    bytes: Range<u64>,
    compressed: bool,
}

/// A file whose header is known and whose sections fill it exactly.
pub struct NetFile {
    pub format: Format,
    bytes: Vec<u8>,
    biases: Section,
    threat_weights: Section,
    man_weights: Section,
    psqt_weights: Section,
    layers: Section,
}

impl NetFile {
    pub fn read(path: &Path) -> Result<Self, NnueError> {
        // Opening a pipe would block.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(NnueError::NotAFile);
        }
        let mut survey = Survey {
            file: File::open(path)?,
            length: metadata.len(),
            offset: 0,
        };
        let format = survey.header()?;
        let (men, threats) = (format.man_inputs(), format.threat_inputs());
        let psqt_weights = usize::from(format.has_psqt()) * (men + threats) * PSQT_BUCKETS;
        Ok(Self {
            format,
            biases: survey.numbers::<i16>("input biases", format.width)?,
            threat_weights: survey.plain("threat weights", (threats * format.width) as u64)?,
            man_weights: survey.numbers::<i16>("input weights", men * format.width)?,
            psqt_weights: survey.numbers::<i32>("PSQT weights", psqt_weights)?,
            layers: survey.plain("hidden layers", format.layer_bytes() as u64)?,
            bytes: survey.finish()?,
        })
    }

    pub fn biases(&self) -> Numbers<'_> {
        self.open(&self.biases)
    }

    pub fn threat_weights(&self) -> Numbers<'_> {
        self.open(&self.threat_weights)
    }

    pub fn man_weights(&self) -> Numbers<'_> {
        self.open(&self.man_weights)
    }

    /// Those of the threats, then those of the men.
    pub fn psqt_weights(&self) -> Numbers<'_> {
        self.open(&self.psqt_weights)
    }

    pub fn layers(&self) -> Numbers<'_> {
        self.open(&self.layers)
    }

    fn open(&self, section: &Section) -> Numbers<'_> {
        let bytes = &self.bytes[section.bytes.start as usize..section.bytes.end as usize];
        Numbers::new(section.name, bytes, section.compressed)
    }
}

/// A walk through a file that reads only its header and the sections' lengths.
struct Survey {
    file: File,
    length: u64,
    offset: u64,
}

impl Survey {
    fn header(&mut self) -> Result<Format, NnueError> {
        let version = self.word("header")?;
        let families = Family::of_version(version).ok_or(NnueError::UnknownVersion(version))?;
        let hash = self.word("header")?;
        let description = u64::from(self.word("header")?);
        if description > LONGEST_DESCRIPTION {
            return Err(NnueError::Corrupt("description length"));
        }
        self.plain("description", description)?;
        let input_hash = self.word("header")?;
        Format::identify(families, hash, input_hash).ok_or(NnueError::UnknownArchitecture(hash))
    }

    fn plain(&mut self, name: &'static str, bytes: u64) -> Result<Section, NnueError> {
        let bytes = self.offset..self.offset + bytes;
        if bytes.end > self.length {
            return Err(NnueError::Truncated {
                length: self.length,
                section: name,
            });
        }
        self.offset = bytes.end;
        Ok(Section {
            name,
            bytes,
            compressed: false,
        })
    }

    fn read_at<const N: usize>(&mut self, offset: u64) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn word(&mut self, name: &'static str) -> Result<u32, NnueError> {
        let start = self.plain(name, 4)?.bytes.start;
        Ok(u32::from_le_bytes(self.read_at(start)?))
    }

    /// A section of `count` integers, compressed or not.
    fn numbers<T>(&mut self, name: &'static str, count: usize) -> Result<Section, NnueError> {
        let (count, size) = (count as u64, size_of::<T>() as u64);
        let after_mark = self.offset + LEB128_MARK.len() as u64;
        if after_mark > self.length || self.read_at(self.offset)? != *LEB128_MARK {
            return self.plain(name, count * size);
        }
        self.offset = after_mark;
        let bytes = u64::from(self.word(name)?);
        if !(count..=count * (8 * size).div_ceil(7)).contains(&bytes) {
            return Err(NnueError::Corrupt(name));
        }
        Ok(Section {
            compressed: true,
            ..self.plain(name, bytes)?
        })
    }

    /// The whole file, if the walk has reached its end.
    fn finish(mut self) -> Result<Vec<u8>, NnueError> {
        if self.offset < self.length {
            return Err(NnueError::Oversized {
                length: self.length,
                expected: self.offset,
            });
        }
        let length = usize::try_from(self.length).unwrap_or(usize::MAX);
        let mut bytes = Vec::new();
        (bytes.try_reserve_exact(length)).map_err(|_| NnueError::Memory(length))?;
        self.file.rewind()?;
        if self.file.take(self.length).read_to_end(&mut bytes)? < length {
            return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
        }
        Ok(bytes)
    }
}
