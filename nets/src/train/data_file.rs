//! A file of game records: a header, and then each game with its length and checksum.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use flate2::Crc;

use super::record::GameRecord;

const MAGIC: &[u8; 8] = b"TRIBDATA";
const VERSION: u32 = 1;
/// A length, that length with its bits inverted, and a checksum. Storing the length twice tells
/// damage in mid-file from a file that is cut short.
const FRAME_BYTES: u64 = 12;

/// Why training data was refused. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DataError {
    /// The system could not read it.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is another kind of file.
    #[error("not a file of `tribune-bench datagen`")]
    Foreign,
    /// It is from a later release.
    #[error("data format {0} is unknown: this release reads up to {VERSION}")]
    Version(u32),
    /// The bytes from this offset on are damaged.
    #[error(
        "the record at byte {0} is corrupt; cutting the file to that length keeps the games before it"
    )]
    Corrupt(u64),
}

/// Where a record lies.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    offset: u64,
    length: u32,
    /// Also serves as a hash of the game.
    pub checksum: u32,
}

/// What a file holds.
pub struct Index {
    /// How the games were made, as its writer put it.
    pub recipe: String,
    /// The whole records.
    pub entries: Vec<Entry>,
    /// Where they end. Anything further is a record that was cut short.
    pub end: u64,
}

fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc.sum()
}

fn framed(payload: &[u8]) -> Vec<u8> {
    let length = payload.len() as u32;
    let frame = [length, !length, checksum(payload)].map(u32::to_le_bytes);
    [frame.as_flattened(), payload].concat()
}

/// The bytes that a file starts with.
pub fn header(recipe: &str) -> Vec<u8> {
    [
        &MAGIC[..],
        &VERSION.to_le_bytes(),
        &framed(recipe.as_bytes()),
    ]
    .concat()
}

/// The bytes that add a game to a file.
pub fn encode(game: &GameRecord) -> Vec<u8> {
    framed(&game.encode())
}

impl Entry {
    /// The record at `offset`, unless the file ends first.
    fn find(
        file: &mut (impl Read + Seek),
        offset: u64,
        size: u64,
    ) -> Result<Option<Self>, DataError> {
        if offset + FRAME_BYTES > size {
            return Ok(None);
        }
        let mut frame = [[0; 4]; 3];
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(frame.as_flattened_mut())?;
        let [length, inverted, checksum] = frame.map(u32::from_le_bytes);
        if length != !inverted {
            // After a power cut, what had not reached the disk may read as zeros.
            file.seek(SeekFrom::Start(offset))?;
            let mut rest = BufReader::new(file).bytes();
            return match rest.find(|byte| !matches!(byte, Ok(0))) {
                None => Ok(None),
                Some(_) => Err(DataError::Corrupt(offset)),
            };
        }
        let entry = Self {
            offset,
            length,
            checksum,
        };
        Ok((entry.end() <= size).then_some(entry))
    }

    fn end(self) -> u64 {
        self.offset + FRAME_BYTES + u64::from(self.length)
    }

    fn payload(self, file: &mut (impl Read + Seek)) -> Result<Vec<u8>, DataError> {
        let mut bytes = vec![0; self.length as usize];
        file.seek(SeekFrom::Start(self.offset + FRAME_BYTES))?;
        file.read_exact(&mut bytes)?;
        match checksum(&bytes) == self.checksum {
            true => Ok(bytes),
            false => Err(DataError::Corrupt(self.offset)),
        }
    }

    /// Reads the game from the file that was indexed.
    pub fn read(self, file: &mut (impl Read + Seek)) -> Result<GameRecord, DataError> {
        GameRecord::decode(&self.payload(file)?).ok_or(DataError::Corrupt(self.offset))
    }
}

impl Index {
    /// Finds a file's records without reading them.
    pub fn of(file: &mut (impl Read + Seek)) -> Result<Self, DataError> {
        let size = file.seek(SeekFrom::End(0))?;
        let (mut magic, mut version) = ([0; 8], [0; 4]);
        let start = (magic.len() + version.len()) as u64;
        if size >= start {
            file.rewind()?;
            file.read_exact(&mut magic)?;
            file.read_exact(&mut version)?;
        }
        match u32::from_le_bytes(version) {
            _ if magic != *MAGIC => return Err(DataError::Foreign),
            VERSION => {}
            other => return Err(DataError::Version(other)),
        }
        let recipe = Entry::find(file, start, size)?.ok_or(DataError::Corrupt(start))?;
        let mut index = Self {
            recipe: String::from_utf8_lossy(&recipe.payload(file)?).into_owned(),
            entries: Vec::new(),
            end: recipe.end(),
        };
        while let Some(entry) = Entry::find(file, index.end, size)? {
            index.entries.push(entry);
            index.end = entry.end();
        }
        Ok(index)
    }
}
