//! Moves and scores as people read them.

use engine_core::{Game, Move, Position, Score, Variant, value};
use serde::{Deserialize, Serialize};

use crate::wire::{ScoreForm, Wire};

/// A line of play.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Variation {
    /// Each move in UCI notation.
    pub uci: Vec<String>,
    /// The moves in SAN with their numbers, one word for each: `6...Nxe4 7.dxe4 Bxf2+`.
    pub san: String,
}

impl Variation {
    /// As many of `moves` as are [`playable`].
    pub(super) fn new(game: &Game, moves: &[Move]) -> Self {
        Self::starting_at(*game.position(), game.variant(), playable(game, moves))
    }

    /// What follows the first of `moves`, if anything does.
    pub(super) fn reply(game: &Game, moves: &[Move]) -> Option<Self> {
        let (&first, rest) = playable(game, moves).split_first()?;
        let line = Self::starting_at(game.position().after(first), game.variant(), rest);
        Some(line).filter(|line| !line.uci.is_empty())
    }

    fn starting_at(position: Position, variant: Variant, moves: &[Move]) -> Self {
        Self {
            uci: moves.iter().map(|own| own.to_uci(variant)).collect(),
            san: written(position, moves),
        }
    }

    /// The first move of this line, then `reply`.
    pub(super) fn answered_by(&self, reply: &Self) -> Self {
        // A move of Black's has a number only at the start.
        let rest = reply.san.rsplit("...").next().unwrap_or_default();
        Self {
            uci: self.uci.iter().take(1).chain(&reply.uci).cloned().collect(),
            san: format!("{} {rest}", self.opening(1)).trim_end().to_owned(),
        }
    }

    /// The SAN of at most the first `plies` moves.
    pub fn opening(&self, plies: usize) -> &str {
        let end = self.san.match_indices(' ').map(|(at, _)| at);
        let end = std::iter::once(0).chain(end).nth(plies);
        &self.san[..end.unwrap_or(self.san.len())]
    }
}

/// Legal moves as in [`Variation::san`].
pub(super) fn written(mut position: Position, moves: &[Move]) -> String {
    let mut words = Vec::new();
    for &played in moves {
        let san = san(&position, played);
        let has_number = words.is_empty() || position.turn().is_white();
        words.push(if has_number {
            numbered(&position, &san)
        } else {
            san
        });
        position.play(played);
    }
    words.join(" ")
}

/// Moves in UCI notation, up to the first that is illegal.
pub(super) fn read<'a>(
    mut position: Position,
    uci: impl IntoIterator<Item = &'a String>,
) -> Vec<Move> {
    let legal = uci.into_iter().map_while(|text| {
        let played = position.parse_uci(text).ok()?;
        position.play(played);
        Some(played)
    });
    legal.collect()
}

/// The start of `moves`, up to the first that is illegal or comes after one that ends the game.
pub(super) fn playable<'m>(game: &Game, moves: &'m [Move]) -> &'m [Move] {
    let mut game = game.recent();
    let is_playable = |&(ply, &played): &(usize, &Move)| {
        (ply == 0 || game.ending().is_none()) && game.play(played).is_ok()
    };
    &moves[..moves.iter().enumerate().take_while(is_playable).count()]
}

/// The SAN of a legal move.
pub(super) fn san(position: &Position, played: Move) -> String {
    position.san(played).unwrap_or_else(|_| played.to_string())
}

/// A move with its number: `6.Bg5` or `6...Nxe4`.
pub fn numbered(position: &Position, san: &str) -> String {
    let dots = position.turn().fold_wb(".", "...");
    format!("{}{dots}{san}", position.fullmoves())
}

/// A score in pawns with its sign, or a mate as `#3` or `#-3`.
pub fn in_pawns(score: Score) -> String {
    match score.to_form() {
        ScoreForm::Cp(0) => "0.00".to_owned(),
        ScoreForm::Cp(centipawns) => format!("{:+.2}", f64::from(centipawns) / 100.0),
        ScoreForm::Mate(moves) => format!("#{moves}"),
    }
}

/// Like [`in_pawns`], but a tablebase score is a `win` or a `loss`.
pub fn in_words(score: Score) -> String {
    match score.to_value() {
        proven if value::is_mate(proven) || !value::is_decisive(proven) => in_pawns(score),
        1.. => "win".to_owned(),
        _ => "loss".to_owned(),
    }
}

/// The same score for the other side.
pub(super) fn negated(score: Score) -> Score {
    match score.to_form() {
        ScoreForm::Cp(centipawns) => Score::Centipawns(-centipawns),
        ScoreForm::Mate(moves) => Score::Mate(-moves),
    }
}

/// A share as a whole percentage, which claims neither nobody nor everybody.
pub fn in_percent(share: f32) -> String {
    match share {
        ..0.005 => "under 1%".to_owned(),
        0.995.. => "over 99%".to_owned(),
        _ => format!("{:.0}%", 100.0 * share),
    }
}

/// A move that is given in UCI notation, as `5...Bxd1`.
pub(super) fn name(position: &Position, uci: &str) -> String {
    let san = position
        .parse_uci(uci)
        .and_then(|played| position.san(played));
    numbered(position, san.as_deref().unwrap_or(uci))
}
