//! Reads a suite: EPD, or Lichess puzzles in CSV.

use std::io::{self, Read};

use engine_core::formats::text::{Line, Lines};
use engine_core::formats::{RecordError, epd};
use engine_core::{Game, Variant};

use super::case::Case;

const DELIMITERS: [u8; 4] = *b",;\t|";

/// Where the CSV's columns are.
#[derive(Clone, Copy)]
struct Columns {
    delimiter: u8,
    id: Option<usize>,
    fen: usize,
    moves: usize,
}

enum Layout {
    Unknown,
    Epd,
    Puzzles(Columns),
}

/// The cases of a file, whose first record or header decides its format.
pub fn cases(
    source: impl Read,
    variant: Variant,
) -> impl Iterator<Item = io::Result<Result<Case, RecordError>>> {
    let mut layout = Layout::Unknown;
    Lines::new(source)
        .filter_map(move |line| line.map(|line| layout.read(line, variant)).transpose())
}

impl Layout {
    fn read(&mut self, line: Line, variant: Variant) -> Option<Result<Case, RecordError>> {
        // Joined files repeat their header.
        if let Some(columns) = DELIMITERS
            .into_iter()
            .find_map(|delimiter| Columns::from_header(&line.text, delimiter))
        {
            *self = Self::Puzzles(columns);
            return None;
        }
        let is_padding = line
            .text
            .chars()
            .all(|letter| letter.is_whitespace() || ",;|\"".contains(letter));
        let is_comment = epd::is_comment(&line.text) && !matches!(self, Self::Puzzles(_));
        if is_padding || is_comment || line.text.starts_with("sep=") {
            return None;
        }
        if let Self::Unknown = self {
            if let Some(columns) = DELIMITERS
                .into_iter()
                .find_map(|delimiter| Columns::from_row(&line.text, delimiter))
            {
                *self = Self::Puzzles(columns);
            } else if epd::Record::parse(line.clone(), variant).is_ok() {
                *self = Self::Epd;
            }
        }
        Some(match self {
            Self::Puzzles(columns) => columns.puzzle(&line, variant),
            Self::Epd | Self::Unknown => epd::Record::parse(line, variant).and_then(Case::from_epd),
        })
    }
}

fn fields(text: &str, delimiter: u8) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    let record = reader
        .records()
        .next()
        .and_then(Result::ok)
        .unwrap_or_default();
    record
        .iter()
        .map(|field| field.trim().trim_matches('"').to_owned())
        .collect()
}

impl Columns {
    fn from_header(text: &str, delimiter: u8) -> Option<Self> {
        if !text.to_lowercase().contains("moves") {
            return None;
        }
        let names = fields(text, delimiter);
        let place = |wanted: &str| {
            names
                .iter()
                .position(|name| name.replace([' ', '_'], "").eq_ignore_ascii_case(wanted))
        };
        Some(Self {
            delimiter,
            id: place("PuzzleId"),
            fen: place("FEN")?,
            moves: place("Moves")?,
        })
    }

    /// An extract made with `grep` has Lichess's columns and no header.
    fn from_row(text: &str, delimiter: u8) -> Option<Self> {
        let fits =
            matches!(&fields(text, delimiter)[..], [_, fen, _, ..] if Game::from_fen(fen).is_ok());
        fits.then_some(Self {
            delimiter,
            id: Some(0),
            fen: 1,
            moves: 2,
        })
    }

    fn puzzle(self, line: &Line, variant: Variant) -> Result<Case, RecordError> {
        let fields = fields(&line.text, self.delimiter);
        let (Some(fen), Some(moves)) = (fields.get(self.fen), fields.get(self.moves)) else {
            return Err(RecordError::new(
                line.number,
                "the row has no FEN or no Moves",
            ));
        };
        let game = Game::from_variant_fen(&epd::plain_dashes(fen), variant)
            .map_err(|error| RecordError::new(line.number, error))?;
        let id = self.id.and_then(|column| fields.get(column).cloned());
        Case::from_puzzle(
            id.unwrap_or_else(|| format!("line {}", line.number)),
            game,
            moves,
            line.number,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spreadsheets_give_the_same_puzzle() {
        let (fen, moves) = ("6k1/5ppp/8/8/8/8/8/R3K3 b - - 0 1", "g8h8 a1a8");
        for text in [
            format!("PuzzleId,FEN,Moves,Rating\nx,{fen},{moves},600\n"),
            format!("x,{fen},{moves},600"),
            format!("\u{feff}sep=;\r\nMoves;fen;Puzzle Id\r\n;;\r\n\"{moves}\"; {fen} ;x\r\n"),
            format!("PuzzleId\tFEN\tMoves\nx\t{fen}\t{moves}\nPuzzleId\tFEN\tMoves\n"),
        ] {
            let read: Vec<Case> = cases(text.as_bytes(), Variant::Standard)
                .map(|case| case.unwrap().unwrap())
                .collect();
            let found: Vec<_> = read
                .iter()
                .map(|case| (case.id.as_str(), case.game.position().fen()))
                .collect();
            assert_eq!(
                found,
                [("x", "7k/5ppp/8/8/8/8/8/R3K3 w - - 1 2".to_owned())],
                "{text}"
            );
        }
    }

    #[test]
    #[ignore = "needs TRIBUNE_DATA"]
    fn public_suites_are_read_whole() {
        let data = std::env::var("TRIBUNE_DATA").expect("TRIBUNE_DATA names the test data");
        for (name, count, points) in [
            ("wac.epd", 240, 0),
            ("arasan2024.epd", 160, 0),
            ("eret.epd", 89, 0),
            ("bratko_kopec.epd", 19, 0),
            ("zugzwang.epd", 4, 0),
            ("sts_v3.epd", 1200, 12_000),
            ("sts_v6.epd", 952, 95_200),
            ("mates_1to5.epd", 238, 0),
            ("lichess_puzzles.csv", 4021, 0),
            ("lichess_zugzwang.csv", 200, 0),
        ] {
            let file = std::fs::File::open(format!("{data}/suites/{name}")).unwrap();
            let read: Vec<Case> = cases(file, Variant::Standard)
                .map(|case| case.unwrap().expect(name))
                .collect();
            assert!(read.iter().all(Case::has_goal), "{name}");
            assert_eq!(
                (read.len(), read.iter().map(Case::max_points).sum()),
                (count, points),
                "{name}"
            );
        }
    }
}
