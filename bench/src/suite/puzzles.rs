//! Lichess puzzles in CSV.

use std::io::{self, Cursor, Read};

use csv::StringRecord;
use engine_core::formats::limits::RECORD_BYTES;
use engine_core::formats::text::{Line, Lines};
use engine_core::formats::{RecordError, epd};
use engine_core::{Game, Variant};

use super::case::Case;

const DELIMITERS: [u8; 4] = *b",;\t|";

/// Where the columns are.
#[derive(Clone, Copy)]
pub struct Columns {
    delimiter: u8,
    id: Option<usize>,
    fen: usize,
    moves: usize,
}

/// The rows of a table, of which one may span several lines.
pub struct Puzzles<'a> {
    rows: csv::Reader<Feed<'a>>,
    columns: Columns,
    variant: Variant,
}

/// Hands the CSV reader one line at a time, so that the place and size of each row are known.
struct Feed<'a> {
    lines: Lines<'a>,
    current: Cursor<String>,
    last_line: usize,
    /// The first line of the row that is being read, and its bytes so far.
    row: Option<(usize, usize)>,
}

impl Feed<'_> {
    fn load(&mut self, Line { number, text }: Line) -> io::Result<()> {
        self.last_line = number;
        if !text.is_empty() || self.row.is_some() {
            let (first_line, bytes) = self.row.get_or_insert((number, 0));
            *bytes += text.len() + 1;
            RECORD_BYTES.enforce(*bytes, *first_line)?;
        }
        self.current = Cursor::new(text + "\n");
        Ok(())
    }
}

impl Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64
            && let Some(line) = self.lines.next()
        {
            self.load(line?)?;
        }
        self.current.read(buffer)
    }
}

impl<'a> Puzzles<'a> {
    /// `first` is the header or the first row, and `lines` are those after it.
    pub fn new(
        first: Line,
        lines: Lines<'a>,
        columns: Columns,
        variant: Variant,
    ) -> io::Result<Self> {
        let mut feed = Feed {
            lines,
            current: Cursor::default(),
            last_line: 0,
            row: None,
        };
        feed.load(first)?;
        Ok(Self {
            rows: dialect(columns.delimiter).from_reader(feed),
            columns,
            variant,
        })
    }

    fn next_case(&mut self) -> io::Result<Option<Result<Case, RecordError>>> {
        let mut row = StringRecord::new();
        while self.rows.read_record(&mut row)? {
            let feed = self.rows.get_mut();
            let line = feed.row.take().map_or(feed.last_line, |(line, _)| line);
            let last_line = feed.last_line;
            // Joined files repeat their header.
            if let Some(columns) = Columns::named(&row, self.columns.delimiter) {
                self.columns = columns;
            } else if !is_padding(row.as_slice()) {
                let mut case = self.columns.puzzle(&row, line, self.variant);
                if has_swallowed_rows(&row) {
                    let cause = format!("an open quote takes in the rows up to line {last_line}");
                    match &mut case {
                        Ok(case) => case.flaws.push(RecordError::new(line, cause)),
                        Err(error) => error.cause = cause,
                    }
                }
                return Ok(Some(case));
            }
        }
        Ok(None)
    }
}

impl Iterator for Puzzles<'_> {
    type Item = io::Result<Result<Case, RecordError>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_case().transpose()
    }
}

/// Whether text is what a spreadsheet adds: an empty row, or the name of its separator.
pub fn is_padding(text: &str) -> bool {
    let is_filler = |letter: char| letter.is_whitespace() || ",;|\"".contains(letter);
    text.chars().all(is_filler) || text.starts_with("sep=")
}

/// Whether a cell has a board on a later line than its first, as when its quote was left open.
fn has_swallowed_rows(row: &StringRecord) -> bool {
    let mut later_lines = row.iter().flat_map(|cell| cell.lines().skip(1));
    later_lines.any(|line| line.matches('/').count() >= 7)
}

fn dialect(delimiter: u8) -> csv::ReaderBuilder {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter);
    builder
}

/// A quote after a blank is not taken off by the CSV reader.
fn bare(cell: &str) -> &str {
    cell.trim().trim_matches('"')
}

impl Columns {
    /// The columns of the table that starts with this line, if one does. A header may look like
    /// a comment, by an empty first cell.
    pub fn starting_with(line: &str, is_comment: bool) -> Option<Self> {
        if line.matches('/').count() < 7 && !line.to_lowercase().contains("moves") {
            return None;
        }
        let is_used = |delimiter: &u8| line.as_bytes().contains(delimiter);
        DELIMITERS
            .into_iter()
            .filter(is_used)
            .find_map(|delimiter| {
                let mut reader = dialect(delimiter).from_reader(line.as_bytes());
                let row = reader.records().next()?.ok()?;
                Self::named(&row, delimiter)
                    .or_else(|| Self::unnamed(&row, delimiter).filter(|_| !is_comment))
            })
    }

    fn named(header: &StringRecord, delimiter: u8) -> Option<Self> {
        let place = |wanted: &str| {
            let mut names = header.iter().map(|name| bare(name).replace([' ', '_'], ""));
            names.position(|name| name.eq_ignore_ascii_case(wanted))
        };
        Some(Self {
            delimiter,
            fen: place("FEN")?,
            moves: place("Moves")?,
            id: place("PuzzleId"),
        })
    }

    /// An extract made with `grep` has Lichess's columns and no header.
    fn unnamed(row: &StringRecord, delimiter: u8) -> Option<Self> {
        let fits = row.len() > 2 && Game::from_fen(bare(&row[1])).is_ok();
        fits.then_some(Self {
            delimiter,
            id: Some(0),
            fen: 1,
            moves: 2,
        })
    }

    fn puzzle(
        self,
        row: &StringRecord,
        line: usize,
        variant: Variant,
    ) -> Result<Case, RecordError> {
        let cell = |column: usize| row.get(column).map(bare);
        let (Some(fen), Some(moves)) = (cell(self.fen), cell(self.moves)) else {
            return Err(RecordError::new(line, "the row has no FEN or no Moves"));
        };
        let game = Game::from_variant_fen(&epd::plain_dashes(fen.trim_end_matches(';')), variant)
            .map_err(|error| RecordError::new(line, error))?;
        let id = self.id.and_then(cell);
        let id = id.map_or_else(|| format!("line {line}"), str::to_owned);
        Case::from_puzzle(id, game, moves, line)
    }
}
