//! EPD, and files of plain FENs.

use std::io;

use super::RecordError;
use super::limits::RECORD_BYTES;
use super::notation::{parse_fen, parse_move};
use super::text::{Line, Lines};
use crate::{Game, Move, Variant};

/// A position with its operations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The line that it was read from.
    pub source: Line,
    /// The position.
    pub game: Game,
    /// Each opcode with its operands, unquoted.
    pub operations: Vec<(String, String)>,
}

/// The records of a file, without its comments.
pub fn read<'a>(
    source: impl Into<Lines<'a>>,
    variant: Variant,
) -> impl Iterator<Item = io::Result<Result<Record, RecordError>>> {
    uncommented(source.into()).map(move |line| Ok(Record::parse(line?, variant)))
}

pub(super) fn uncommented(lines: Lines<'_>) -> impl Iterator<Item = io::Result<Line>> {
    lines.filter(|line| !line.as_ref().is_ok_and(|line| is_comment(&line.text)))
}

/// Whether a line is blank, or starts with `#`, `%`, `;` or `//`.
pub fn is_comment(line: &str) -> bool {
    let text = line.trim_start();
    text.is_empty() || text.starts_with(['#', '%', ';']) || text.starts_with("//")
}

impl Record {
    /// Reads one line. Move counters may follow the position, stand in `hmvc` and `fmvn`, or be
    /// missing.
    pub fn parse(source: Line, variant: Variant) -> Result<Self, RecordError> {
        if source.text.len() > RECORD_BYTES.most {
            return Err(RecordError::new(source.number, RECORD_BYTES));
        }
        let is_castling = |field: &str| {
            let is_right = |letter: char| "KQABCDEFGH-".contains(letter.to_ascii_uppercase());
            field.chars().all(is_right) && !["acd", "ce"].contains(&field)
        };
        let is_square = |field: &str| matches!(field.as_bytes(), b"-" | [b'a'..=b'h', b'3' | b'6']);
        let is_number = |field: &str| field.parse::<u32>().is_ok();

        let text = plain_dashes(&source.text);
        let mut rest = text.as_str();
        let mut take = |fits: &dyn Fn(&str) -> bool| {
            let text = rest.trim_start();
            let end = text.find(|letter: char| letter.is_whitespace() || letter == ';');
            let (field, after) = text.split_at(end.unwrap_or(text.len()));
            (!field.is_empty() && fits(field)).then(|| {
                rest = after;
                field
            })
        };
        let board = take(&|field| field.contains('/'));
        let turn = take(&|field| matches!(field, "w" | "b"));
        let (Some(board), Some(turn)) = (board, turn) else {
            return Err(RecordError::new(
                source.number,
                "expected a board and the side to move",
            ));
        };
        let castling = take(&is_castling).unwrap_or("-");
        let en_passant = take(&is_square).unwrap_or("-");
        take(&|field| field == "-");
        let (halfmoves, fullmoves) = (take(&is_number), take(&is_number));

        let operations = split_operations(rest);
        // A mistyped field would pass for an opcode, and hide the operation after it.
        if let Some((opcode, operands)) = operations.first()
            && (operands.starts_with("- ")
                || !opcode.starts_with(char::is_alphabetic)
                || matches!(opcode.as_bytes(), [b'a' | b'b' | b'd'..=b'h', b'1'..=b'8'])
                    && operands.contains(' '))
        {
            return Err(RecordError::new(
                source.number,
                format!("unreadable field {opcode}"),
            ));
        }
        let halfmoves = halfmoves.or(find(&operations, "hmvc")).unwrap_or("0");
        let fullmoves = fullmoves.or(find(&operations, "fmvn")).unwrap_or("1");
        let fen = format!("{board} {turn} {castling} {en_passant} {halfmoves} {fullmoves}");
        let game =
            parse_fen(&fen, variant).map_err(|error| RecordError::new(source.number, error))?;
        Ok(Self {
            source,
            game,
            operations,
        })
    }

    /// The operands of an opcode.
    pub fn operands(&self, opcode: &str) -> Option<&str> {
        find(&self.operations, opcode)
    }

    /// Each move that an opcode such as `bm` lists, parted by blanks or commas.
    pub fn moves(&self, opcode: &str) -> impl Iterator<Item = Result<Move, RecordError>> {
        let operands = self.operands(opcode).unwrap_or_default();
        let words = operands.split(|letter: char| letter.is_whitespace() || letter == ',');
        let error = move |error| RecordError::new(self.source.number, format!("{opcode}: {error}"));
        words
            .filter(|word| !["", "e.p.", "ep"].contains(word))
            .map(move |text| parse_move(self.game.position(), text).map_err(error))
    }
}

/// Undoes what a word processor does to hyphens.
pub fn plain_dashes(text: &str) -> String {
    text.replace(['–', '—', '‑', '−'], "-")
}

fn find<'a>(operations: &'a [(String, String)], opcode: &str) -> Option<&'a str> {
    let found = operations
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(opcode));
    found.map(|(_, operands)| operands.as_str())
}

fn split_operations(text: &str) -> Vec<(String, String)> {
    const QUOTES: [char; 3] = ['"', '“', '”'];
    let mut quoted = false;
    text.split(|letter| {
        quoted ^= QUOTES.contains(&letter);
        letter == ';' && !quoted
    })
    .map(str::trim)
    .filter(|operation| !operation.is_empty())
    .map(|operation| {
        let (opcode, operands) = operation
            .split_once(char::is_whitespace)
            .unwrap_or((operation, ""));
        (opcode.to_owned(), operands.trim().replace(QUOTES, ""))
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn records(text: &str) -> Vec<Result<Record, RecordError>> {
        read(text.as_bytes(), Variant::Standard)
            .map(Result::unwrap)
            .collect()
    }

    #[test]
    fn counters_and_separators_vary() {
        for tail in [
            "- - bm Ra8+ Kd2;",
            "- - 0 1 bm Ra8, Kd2",
            "- - - bm a1a8 e1d2 ;",
            "– – bm Ra8 Kd2",
            "bm Ra8 Kd2",
        ] {
            let text = format!("4k3/8/8/8/8/8/8/R3K3 w {tail}; id \"a; b\";");
            let record = records(&text).remove(0).unwrap();
            assert_eq!(
                record.game.position().fen(),
                "4k3/8/8/8/8/8/8/R3K3 w - - 0 1"
            );
            let moves: Vec<_> = record.moves("bm").map(Result::unwrap).collect();
            assert_eq!(format!("{moves:?}"), "[a1a8, e1d2]");
            assert_eq!(record.operands("id"), Some("a; b"));
        }
    }

    #[test]
    fn a_bad_line_is_named_and_the_rest_go_on() {
        let read = records(
            "# note\n\n8/8/8/8/8/8/8/8 w - -\n1r2k3/8/8/8/8/8/8/1R2K3 b Bb - hmvc 3; fmvn 9;",
        );
        assert_eq!(
            read[0].as_ref().unwrap_err().to_string(),
            "line 3: illegal position: the board is empty"
        );
        let game = &read[1].as_ref().unwrap().game;
        assert_eq!(game.variant(), Variant::Chess960);
        assert!(game.position().fen().ends_with("b Qq - 3 9"));
    }

    #[test]
    fn a_mistyped_field_is_no_opcode() {
        for tail in ["KQxq - bm Ra8;", "- e5 bm Ra8;", "- - 1x 9 bm Ra8;"] {
            let error = records(&format!("4k3/8/8/8/8/8/8/R3K3 w {tail}"))
                .remove(0)
                .unwrap_err();
            assert!(error.cause.starts_with("unreadable field"), "{tail}");
        }
    }
}
