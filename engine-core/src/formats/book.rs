//! Opening books in EPD or PGN.

use std::io;

use super::text::Lines;
use super::{RecordError, epd, pgn};
use crate::{FenRepair, Game, Move, Position, Variant};

/// The openings of a file, held compactly: books run to millions of lines.
#[derive(Debug, Default)]
pub struct Book {
    openings: Vec<(Position, Variant, Box<[Move]>)>,
    /// The records that could not be used.
    pub skipped: Vec<RecordError>,
}

impl Book {
    /// Reads a whole file, telling EPD from PGN by its content.
    pub fn read(bytes: &[u8], variant: Variant) -> io::Result<Self> {
        let mut book = Self::default();
        if is_epd(bytes)? {
            for record in epd::read(bytes, variant) {
                book.add(record?.map(|record| (record.source.number, record.game)));
            }
        } else {
            for raw in pgn::games(bytes) {
                let raw = raw?;
                book.add(raw.parse(variant).map(|game| (raw.line, game.played())));
            }
        }
        Ok(book)
    }

    fn add(&mut self, opening: Result<(usize, Game), RecordError>) {
        match opening {
            Err(error) => self.skipped.push(error),
            Ok((line, game)) if game.ending().is_some() => {
                self.skipped
                    .push(RecordError::new(line, "the game is already over"));
            }
            Ok((line, game)) if game.repairs().contains(&FenRepair::CastlingRights) => {
                let cause = "the castling rights do not fit the board (is this Chess960?)";
                self.skipped.push(RecordError::new(line, cause));
            }
            Ok((_, game)) => {
                self.openings
                    .push((game.positions()[0], game.variant(), game.moves().into()))
            }
        }
    }

    /// How many openings there are.
    pub fn len(&self) -> usize {
        self.openings.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.openings.is_empty()
    }

    /// One opening, with its moves played.
    pub fn opening(&self, index: usize) -> Option<Game> {
        let (start, variant, moves) = self.openings.get(index)?;
        let mut game = Game::starting_at(*start, *variant);
        moves
            .iter()
            .try_for_each(|&played| game.play(played))
            .ok()?;
        Some(game)
    }
}

fn is_epd(bytes: &[u8]) -> io::Result<bool> {
    for line in Lines::new(bytes) {
        let line = line?;
        let first = line.text.split_whitespace().next().unwrap_or_default();
        if first.matches('/').count() == 7 {
            return Ok(true);
        } else if first.starts_with('[') && line.text.contains('"') {
            break;
        }
    }
    Ok(false)
}
