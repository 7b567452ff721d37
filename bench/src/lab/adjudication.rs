//! Ends games on which both engines agree.

use anyhow::{Context, Result, ensure};
use engine_core::Color;
use engine_core::formats::pgn::GameResult;
use serde::{Deserialize, Serialize};

/// Draws are adjudicated only from this move on.
const FIRST_DRAWN_MOVE: u32 = 35;

/// Both engines' scores pass `centipawns` for `moves` moves each.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Threshold {
    centipawns: u16,
    moves: u16,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Adjudication {
    pub win: Threshold,
    pub draw: Threshold,
}

impl Threshold {
    pub fn parse(text: &str) -> Result<Self> {
        let (centipawns, moves) = text
            .split_once(',')
            .context("expected centipawns and moves, such as 600,4")?;
        let threshold = Self {
            centipawns: centipawns.parse()?,
            moves: moves.parse()?,
        };
        ensure!(threshold.moves > 0, "the moves must be above zero");
        Ok(threshold)
    }

    fn holds(self, scores: &[Option<i32>], test: impl Fn(i32, i32) -> bool) -> bool {
        let recent = scores
            .len()
            .checked_sub(2 * usize::from(self.moves))
            .map(|start| &scores[start..]);
        recent.is_some_and(|recent| {
            recent
                .iter()
                .all(|score| score.is_some_and(|score| test(score, self.centipawns.into())))
        })
    }
}

impl Adjudication {
    /// `scores` has an entry for each ply, from White's view.
    pub fn verdict(&self, scores: &[Option<i32>], move_number: u32) -> Option<GameResult> {
        let has_won = |side: &Color| {
            self.win
                .holds(scores, |score, bar| side.fold_wb(score, -score) >= bar)
        };
        let is_drawn = move_number >= FIRST_DRAWN_MOVE
            && self.draw.holds(scores, |score, bar| score.abs() <= bar);
        Color::ALL
            .into_iter()
            .find(has_won)
            .map(GameResult::Win)
            .or(is_drawn.then_some(GameResult::Draw))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_engines_must_agree_for_long_enough() {
        let [win, draw] = ["500,2", "10,1"].map(|text| Threshold::parse(text).unwrap());
        let verdict = |scores: &[i32], number| {
            Adjudication { win, draw }.verdict(
                &scores.iter().copied().map(Some).collect::<Vec<_>>(),
                number,
            )
        };
        assert_eq!(
            verdict(&[0, -500, -600, -700, -800], 9),
            Some(GameResult::Win(Color::Black))
        );
        assert_eq!(verdict(&[600, 600, 600], 9), None);
        assert_eq!(verdict(&[900, 400, 900, 400], 9), None);
        assert_eq!(verdict(&[5, -10], 34), None);
        assert_eq!(verdict(&[5, -10], 35), Some(GameResult::Draw));
        assert_eq!(
            Adjudication { win, draw }.verdict(&[Some(0), None], 50),
            None
        );
    }
}
