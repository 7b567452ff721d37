//! PGN. A file is first split into games, which keep their text, and each is then parsed alone.

mod comment;
mod glyph;
mod header;
mod parse;
mod ply;
mod split;
#[cfg(test)]
mod tests;
mod token;
mod write;

use std::fmt;
use std::io;

pub use split::{Entry, Reader};

use super::RecordError;
use super::text::Lines;
use crate::{Color, Game, Move};

/// The games of a file, without the stray text between them.
pub fn games<'a>(source: impl Into<Lines<'a>>) -> impl Iterator<Item = io::Result<RawGame>> {
    Reader::new(source).filter_map(|entry| match entry {
        Ok(Entry::Game(game)) => Some(Ok(game)),
        Ok(Entry::Text(_)) => None,
        Err(error) => Some(Err(error)),
    })
}

/// A game as it stands in its file, decoded and with LF line endings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RawGame {
    /// The line that it starts on, from 1.
    pub line: usize,
    /// Its tags and moves.
    pub text: String,
}

/// A game with its tags, comments and variations. It displays as PGN.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PgnGame {
    /// Names and values, in the order of the file.
    pub tags: Vec<(String, String)>,
    /// The starting position, with no moves played.
    pub start: Game,
    /// The moves played.
    pub main_line: Variation,
    /// `None` for a game that is unfinished, or whose result is unknown.
    pub result: Option<GameResult>,
    /// What was wrong with its text, of which users are to be warned.
    pub flaws: Vec<Flaw>,
}

/// A fault in a game's text that did not cost the game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    /// What it did cost.
    pub kind: FlawKind,
    /// Its line and its cause.
    pub error: RecordError,
}

/// What a flaw costs its game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlawKind {
    /// No move of the main line.
    Mended,
    /// The main line stops early, and its rest is a comment.
    LostMoves,
    /// The text ends with no result, so moves may be missing. It is written as unfinished.
    CutShort,
}

/// A run of moves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Variation {
    /// Comments before the first move.
    pub comments: Vec<String>,
    /// The moves in order.
    pub plies: Vec<Ply>,
}

/// A move and what is said about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ply {
    /// A legal move, or [`Move::NULL`].
    pub played: Move,
    /// Numeric annotation glyphs; `!` and its kin are read as theirs.
    pub nags: Vec<u8>,
    /// Comments after the move.
    pub comments: Vec<String>,
    /// Lines that could have been played instead of the move.
    pub alternatives: Vec<Variation>,
}

/// How a finished game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameResult {
    /// That side won.
    Win(Color),
    /// Neither did.
    Draw,
}

impl PgnGame {
    /// The value of a tag.
    pub fn tag(&self, name: &str) -> Option<&str> {
        let found = self
            .tags
            .iter()
            .find(|(tag, _)| tag.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// A player's Elo tag, if that holds a rating. Lichess puts `?` after a provisional one.
    pub fn rating(&self, side: Color) -> Option<u32> {
        let text = self.tag(side.fold_wb("WhiteElo", "BlackElo"))?;
        let rating = text.trim().trim_end_matches('?').parse().ok();
        rating.filter(|&rating| rating > 0)
    }

    /// Why the main line stops before its text does, if it does.
    pub fn lost_moves(&self) -> Option<&RecordError> {
        let mut flaws = self.flaws.iter();
        let lost = flaws.find(|flaw| flaw.kind == FlawKind::LostMoves);
        lost.map(|flaw| &flaw.error)
    }

    /// The game, unless its moves fail at the first, which leaves nothing to play or learn from.
    pub fn with_moves(self) -> Result<Self, RecordError> {
        match self.lost_moves() {
            Some(lost) if self.main_line.plies.is_empty() => Err(lost.clone()),
            _ => Ok(self),
        }
    }

    /// The main line, up to its first null move.
    pub fn played(&self) -> Game {
        let mut game = self.start.clone();
        for ply in &self.main_line.plies {
            if game.play(ply.played).is_err() {
                break;
            }
        }
        game
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sequel = match self.kind {
            FlawKind::Mended => "; the game is read all the same",
            FlawKind::LostMoves => "; the moves before it are used, and the rest is a comment",
            FlawKind::CutShort => "",
        };
        write!(f, "{}{sequel}", self.error)
    }
}

impl Variation {
    /// The comments at its end.
    fn last_comments(&mut self) -> &mut Vec<String> {
        match self.plies.last_mut() {
            Some(ply) => &mut ply.comments,
            None => &mut self.comments,
        }
    }
}

impl Ply {
    /// A move with nothing said about it.
    pub fn new(played: Move) -> Self {
        Self {
            played,
            nags: Vec::new(),
            comments: Vec::new(),
            alternatives: Vec::new(),
        }
    }
}

impl GameResult {
    /// Reads `1-0`, `0-1` or `1/2-1/2`, and the ways in which people type them.
    pub fn parse(text: &str) -> Option<Self> {
        if !text.trim_start().starts_with(['0', '1', '½']) {
            return None;
        }
        match text
            .replace(['–', '—', '‑', ':'], "-")
            .replace(' ', "")
            .as_str()
        {
            "1-0" => Some(Self::Win(Color::White)),
            "0-1" => Some(Self::Win(Color::Black)),
            "1/2-1/2" | "1/2" | "½-½" | "0.5-0.5" => Some(Self::Draw),
            _ => None,
        }
    }

    /// What White scored: 0, 1 or 2.
    pub fn white_half_points(self) -> u8 {
        match self {
            Self::Win(winner) => winner.fold_wb(2, 0),
            Self::Draw => 1,
        }
    }
}

impl fmt::Display for GameResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Win(winner) => winner.fold_wb("1-0", "0-1"),
            Self::Draw => "1/2-1/2",
        })
    }
}
