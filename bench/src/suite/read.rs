//! Reads a suite: EPD, or Lichess puzzles in CSV.

use std::{io, iter};

use engine_core::Variant;
use engine_core::formats::text::Lines;
use engine_core::formats::{RecordError, epd};

use super::case::Case;
use super::puzzles::{Columns, Puzzles, is_padding};

/// The cases of a file, which is EPD up to the header or first row of a table.
pub fn cases<'a>(
    source: impl Into<Lines<'a>>,
    variant: Variant,
) -> impl Iterator<Item = io::Result<Result<Case, RecordError>>> {
    let (mut lines, mut table) = (Some(source.into()), None);
    iter::from_fn(move || {
        while table.is_none() {
            let line = match lines.as_mut()?.next()? {
                Ok(line) if is_padding(&line.text) => continue,
                Ok(line) => line,
                Err(error) => return Some(Err(error)),
            };
            let record = epd::Record::parse(line.clone(), variant);
            let is_comment = epd::is_comment(&line.text);
            let columns = record
                .is_err()
                .then(|| Columns::starting_with(&line.text, is_comment));
            match columns.flatten() {
                Some(columns) => match Puzzles::new(line, lines.take()?, columns, variant) {
                    Ok(puzzles) => table = Some(puzzles),
                    Err(error) => return Some(Err(error)),
                },
                None if is_comment => {}
                None => return Some(Ok(record.and_then(Case::from_epd))),
            }
        }
        table.as_mut()?.next()
    })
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

    #[test]
    fn fuzz_suites() {
        let fen = "6k1/5ppp/8/8/8/8/8/R3K3";
        let samples = [
            format!("PuzzleId,FEN,Moves,Rating\nx,{fen} b - - 0 1,g8h8 a1a8,600\n"),
            format!("sep=;\r\nMoves;fen\r\n\"g8h8 a1a8\"; {fen} b - - 0 1\r\n"),
            format!("{fen} w - - bm Ra8#; am Ke2; dm 1; id \"x\"; c0 \"Ra8=10, Ra7=3\";\n"),
        ];
        engine_core::fuzz_target!(&samples, |bytes| {
            let read = cases(bytes, Variant::Standard)
                .map_while(Result::ok)
                .flatten();
            read.map(|case| case.max_points()).max().is_some()
        });
    }
}
