//! Opening books in EPD or PGN.

use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tempfile::SpooledTempFile;

use super::limits::BOOK_OPENINGS;
use super::pgn::{FlawKind, RawGame};
use super::text::{Line, Lines};
use super::{RecordError, epd, pgn};
use crate::{FenRepair, Game, Variant};

const BYTES_IN_MEMORY: usize = 16 << 20;
const NAMED_FAULTS: usize = 10;

/// The openings of a file. Books run to millions of lines, so their text waits in a temporary file.
#[derive(Debug)]
pub struct Book {
    format: Format,
    texts: Mutex<SpooledTempFile>,
    /// In the order of the file, except that mended openings come after the sound ones.
    entries: Vec<Entry>,
    /// How many openings had a part that could not be read.
    pub mended: usize,
    /// How many records could not be used.
    pub skipped: usize,
    /// What was wrong with the first few of either kind.
    faults: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    offset: u64,
    length: u32,
    line: u32,
}

#[derive(Clone, Copy, Debug)]
enum Format {
    Epd(Variant),
    Pgn(Variant),
}

impl Book {
    /// Reads every opening, telling EPD from PGN by the content.
    pub fn read<'a>(source: impl Into<Lines<'a>>, variant: Variant) -> io::Result<Self> {
        Self::sample(source, variant, usize::MAX, 0)
    }

    /// Reads at most `size` openings, drawn evenly from the whole file. No others are parsed.
    pub fn sample<'a>(
        source: impl Into<Lines<'a>>,
        variant: Variant,
        size: usize,
        seed: u64,
    ) -> io::Result<Self> {
        let mut lines = source.into();
        let format = Format::of(&mut lines, variant);
        let (mut texts, mut entries) = spool(format.records(lines), size, seed)?;
        let (mut mended, mut faults, mut skipped) = (Vec::new(), Vec::new(), 0);
        texts.rewind()?;
        let (mut reader, mut offset, mut sound) = (BufReader::new(&mut texts), 0, 0);
        for index in 0..entries.len() {
            let entry = entries[index];
            reader.seek_relative((entry.offset - offset) as i64)?;
            offset = entry.offset + u64::from(entry.length);
            match format.parse(entry.read(&mut reader)?) {
                Err(error) => {
                    skipped += 1;
                    faults.push(format!("{error}; the opening is skipped"));
                }
                Ok((_, flaws)) => {
                    faults.extend(flaws.iter().map(ToString::to_string));
                    if flaws.iter().all(|flaw| flaw.kind == FlawKind::CutShort) {
                        entries[sound] = entry;
                        sound += 1;
                    } else {
                        mended.push(entry);
                    }
                }
            }
            faults.truncate(NAMED_FAULTS);
        }
        entries.truncate(sound);
        entries.extend(&mended);
        Ok(Self {
            format,
            texts: Mutex::new(texts),
            entries,
            mended: mended.len(),
            skipped,
            faults,
        })
    }

    /// How many openings there are.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// One opening, with its moves played. The numbers wrap around.
    pub fn opening(&self, number: u64) -> io::Result<Game> {
        let index = number.checked_rem(self.len() as u64);
        let entry = self.entries[index.ok_or(io::ErrorKind::NotFound)? as usize];
        let mut texts = self.texts.lock().unwrap_or_else(PoisonError::into_inner);
        texts.seek(SeekFrom::Start(entry.offset))?;
        Ok(self.format.parse(entry.read(&mut *texts)?)?.0)
    }

    /// The first faults, and then how many openings had any, if that is more.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let (skipped, mended) = (self.skipped, self.mended);
        let total = (skipped + mended > NAMED_FAULTS)
            .then(|| format!("skipped {skipped} openings in all, and mended {mended}"));
        self.faults.iter().cloned().chain(total)
    }
}

/// Stores at most `size` of the records, by reservoir sampling, and lists them in their order.
fn spool(
    records: impl Iterator<Item = io::Result<Line>>,
    size: usize,
    seed: u64,
) -> io::Result<(SpooledTempFile, Vec<Entry>)> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut texts = BufWriter::new(SpooledTempFile::new(BYTES_IN_MEMORY));
    let (mut entries, mut offset) = (Vec::new(), 0);
    for (index, record) in records.enumerate() {
        let Line { number, text } = record?;
        BOOK_OPENINGS.enforce(index + 1, number)?;
        let entry = Entry {
            offset,
            length: text.len() as u32,
            line: number.try_into().unwrap_or(u32::MAX),
        };
        if index < size {
            entries.push(entry);
        } else if let Some(earlier) = entries.get_mut(rng.random_range(0..=index)) {
            *earlier = entry;
        } else {
            continue;
        }
        texts.write_all(text.as_bytes())?;
        offset += u64::from(entry.length);
    }
    entries.sort_unstable_by_key(|entry| entry.offset);
    Ok((texts.into_inner()?, entries))
}

impl Entry {
    /// Its record, from a source that stands at its offset.
    fn read(self, mut source: impl Read) -> io::Result<Line> {
        let mut bytes = vec![0; self.length as usize];
        source.read_exact(&mut bytes)?;
        Ok(Line {
            number: self.line as usize,
            text: String::from_utf8(bytes).map_err(io::Error::other)?,
        })
    }
}

impl Format {
    fn of(lines: &mut Lines<'_>, variant: Variant) -> Self {
        let verdict = lines.look_ahead().find_map(|line| {
            let line = String::from_utf8_lossy(line);
            let first = line.split_whitespace().next()?;
            let is_board = first.matches('/').count() == 7;
            (is_board || first.starts_with('[') && line.contains('"')).then_some(is_board)
        });
        match verdict {
            Some(true) => Self::Epd(variant),
            _ => Self::Pgn(variant),
        }
    }

    /// The text of each record, with the line that it starts on.
    fn records<'a>(self, lines: Lines<'a>) -> Box<dyn Iterator<Item = io::Result<Line>> + 'a> {
        let as_line = |RawGame { line, text }| Line { number: line, text };
        match self {
            Self::Epd(_) => Box::new(epd::uncommented(lines)),
            Self::Pgn(_) => Box::new(pgn::games(lines).map(move |raw| raw.map(as_line))),
        }
    }

    fn parse(self, record: Line) -> Result<(Game, Vec<pgn::Flaw>), RecordError> {
        let line = record.number;
        let (game, flaws) = match self {
            Self::Epd(variant) => (epd::Record::parse(record, variant)?.game, Vec::new()),
            Self::Pgn(variant) => {
                let text = record.text;
                let game = RawGame { line, text }.parse(variant)?.with_moves()?;
                (game.played(), game.flaws)
            }
        };
        if game.ending().is_some() {
            return Err(RecordError::new(line, "the game is already over"));
        } else if game.repairs().contains(&FenRepair::CastlingRights) {
            let cause = "the castling rights do not fit the board (is this Chess960?)";
            return Err(RecordError::new(line, cause));
        }
        Ok((game, flaws))
    }
}
