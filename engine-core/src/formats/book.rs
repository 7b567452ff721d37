//! Opening books in EPD or PGN.

use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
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
    is_mended: bool,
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

    /// Reads at most `size` openings, drawn evenly from the whole file. Most others are never parsed.
    pub fn sample<'a>(
        source: impl Into<Lines<'a>>,
        variant: Variant,
        size: usize,
        seed: u64,
    ) -> io::Result<Self> {
        let mut lines = source.into();
        let format = Format::of(&mut lines, variant);
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut texts = BufWriter::new(SpooledTempFile::new(BYTES_IN_MEMORY));
        let (mut entries, mut faults) = (Vec::new(), Vec::new());
        let (mut seen, mut offset, mut skipped) = (0, 0, 0);
        for record in format.records(lines) {
            let record = record?;
            seen += 1;
            // Reservoir sampling.
            let place = match entries.len() < size {
                true => entries.len(),
                false => rng.random_range(0..seen),
            };
            if place >= size {
                continue;
            }
            BOOK_OPENINGS.enforce(entries.len() + 1, record.number)?;
            match format.parse(record.clone()) {
                Err(error) => {
                    skipped += 1;
                    faults.push(format!("{error}; the opening is skipped"));
                }
                Ok((_, flaws)) => {
                    let entry = Entry {
                        offset,
                        length: record.text.len() as u32,
                        is_mended: flaws.iter().any(|flaw| flaw.kind != FlawKind::CutShort),
                    };
                    match entries.get_mut(place) {
                        Some(earlier) => *earlier = entry,
                        None => entries.push(entry),
                    }
                    texts.write_all(record.text.as_bytes())?;
                    offset += u64::from(entry.length);
                    faults.extend(flaws.iter().map(ToString::to_string));
                }
            }
            faults.truncate(NAMED_FAULTS);
        }
        entries.sort_unstable_by_key(|entry| (entry.is_mended, entry.offset));
        Ok(Self {
            format,
            texts: Mutex::new(texts.into_inner()?),
            mended: entries.iter().filter(|entry| entry.is_mended).count(),
            entries,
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
        let mut text = String::new();
        let mut texts = self.texts.lock().unwrap_or_else(PoisonError::into_inner);
        texts.seek(SeekFrom::Start(entry.offset))?;
        Read::take(&mut *texts, entry.length.into()).read_to_string(&mut text)?;
        Ok(self.format.parse(Line { number: 1, text })?.0)
    }

    /// The first faults, and then how many openings had any, if that is more.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let (skipped, mended) = (self.skipped, self.mended);
        let total = (skipped + mended > NAMED_FAULTS)
            .then(|| format!("skipped {skipped} openings in all, and mended {mended}"));
        self.faults.iter().cloned().chain(total)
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
                let game = RawGame { line, text }.parse(variant)?;
                match game.lost_moves() {
                    Some(lost) if game.main_line.plies.is_empty() => return Err(lost.clone()),
                    _ => (game.played(), game.flaws),
                }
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
