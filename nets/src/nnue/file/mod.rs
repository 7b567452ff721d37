//! Net files: finding their sections, and refusing bad ones before anything large is allocated.

mod error;
mod format;
mod numbers;

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

pub use error::NnueError;
use format::BlockKind;
pub use format::{Block, Family, Format, PSQT_BUCKETS, Shapes};
pub use numbers::Numbers;

/// Opens a compressed section, and is followed by the section's length.
pub const LEB128_MARK: &[u8; 17] = b"COMPRESSED_LEB128";
const LONGEST_DESCRIPTION: u64 = 1 << 20;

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
    /// One for each of the family's blocks.
    blocks: Vec<Section>,
    layers: Section,
}

impl NetFile {
    pub fn read(path: &Path, families: &[&'static Family]) -> Result<Self, NnueError> {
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
        let format = survey.header(families)?;
        match survey.sections(format) {
            // Some architectures between releases kept the header and changed the sizes.
            Err(NnueError::Truncated { .. } | NnueError::Oversized { .. })
                if survey.ends_in_whole_stacks(format)? =>
            {
                Err(NnueError::UnknownSizes(format.hash()))
            }
            file => file,
        }
    }

    pub fn biases(&self) -> Numbers<'_> {
        self.open(&self.biases)
    }

    /// Fills a row for each input in the blocks of a kind.
    pub fn read_blocks<'r, T: TryFrom<i64> + 'r>(
        &self,
        kind: BlockKind,
        mut rows: impl Iterator<Item = &'r mut [T]>,
    ) -> Result<(), NnueError> {
        for (block, section) in self.format.family.blocks.iter().zip(&self.blocks) {
            if let Some(inputs) = block.inputs_if(kind) {
                self.open(section).read_rows(rows.by_ref().take(inputs))?;
            }
        }
        Ok(())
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
    fn header(&mut self, families: &[&'static Family]) -> Result<Format, NnueError> {
        let version = self.word("header")?;
        if families.iter().all(|family| family.version != version) {
            return Err(NnueError::UnknownVersion(version));
        }
        let hash = self.word("header")?;
        let description = u64::from(self.word("header")?);
        if description > LONGEST_DESCRIPTION {
            return Err(NnueError::Corrupt("description length"));
        }
        self.plain("description", description)?;
        let input_hash = self.word("header")?;
        Format::identify(families, version, hash, input_hash)
            .ok_or(NnueError::UnknownArchitecture(hash))
    }

    fn sections(&mut self, format: Format) -> Result<NetFile, NnueError> {
        let width = format.width;
        let biases = self.numbers::<i16>("input biases", width)?;
        let blocks = format.family.blocks.iter().map(|&block| match block {
            Block::Men(inputs) => self.numbers::<i16>("input weights", inputs * width),
            Block::Relations(inputs) => self.plain("threat weights", (inputs * width) as u64),
            Block::Psqt(inputs) => self.numbers::<i32>("PSQT weights", inputs * PSQT_BUCKETS),
        });
        Ok(NetFile {
            format,
            biases,
            blocks: blocks.collect::<Result<_, _>>()?,
            layers: self.plain("hidden layers", format.layer_bytes() as u64)?,
            bytes: self.finish()?,
        })
    }

    /// Whether the file ends as only a complete net does: in stacks of one length, each opened by
    /// the layers' hash.
    fn ends_in_whole_stacks(&mut self, format: Format) -> io::Result<bool> {
        let (stacks, expected) = (format.family.stacks, format.layer_bytes());
        let mut end = Vec::new();
        let start = self.length.saturating_sub(4 * expected as u64);
        self.file.seek(SeekFrom::Start(start))?;
        (&self.file)
            .take(self.length - start)
            .read_to_end(&mut end)?;

        let hash = format.layers_hash().to_le_bytes();
        let opens_stack =
            |back: usize| back <= end.len() && end[end.len() - back..].starts_with(&hash);
        let fits = |length: usize| (1..=stacks).all(|stack| opens_stack(stack * length));
        // A lone stack that is cut short would pass for a smaller one.
        Ok(match stacks {
            1 => fits(expected),
            _ => (1..=end.len() / stacks).any(fits),
        })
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
    fn finish(&mut self) -> Result<Vec<u8>, NnueError> {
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
        if (&self.file).take(self.length).read_to_end(&mut bytes)? < length {
            return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
        }
        Ok(bytes)
    }
}
