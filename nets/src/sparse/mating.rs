//! What replaces the net when a bare king is to be mated.
//!
//! Every safe move there has the same value, so the tree plays its policy. A net sees too few of
//! these endings for that to lead anywhere, so the policy follows the hand-written mating terms.

use engine_core::value::UNITS_PER_CENTIPAWN;
use engine_core::{Leaf, Prediction, Role};

use crate::classical::mating_score;

/// The centipawns that make a move e times less likely.
const SPREAD: f32 = 6.0;
/// Keeps every move within the tree's reach, for the mates that the terms do not see.
const LOWEST_LOGIT: f32 = -5.0;
/// Odds of a win that no other ending gets, so that the last piece is taken.
const WIN_LOGIT: f32 = 6.0;
/// The tree does not find the mate with bishop and knight, and should not trade down to it.
const BISHOP_AND_KNIGHT_LOGIT: f32 = 1.0;

/// `None` unless pieces that can force mate face a bare king.
pub fn predict(leaf: &Leaf<'_>) -> Option<Prediction> {
    let position = leaf.position();
    let sign = mating_score(position)?.value().signum() as f32;
    let is_bishop_and_knight = position.occupied().count() == 4
        && [Role::Bishop, Role::Knight]
            .iter()
            .all(|&role| position.by_role(role).any());
    let win = sign
        * if is_bishop_and_knight {
            BISHOP_AND_KNIGHT_LOGIT
        } else {
            WIN_LOGIT
        };
    let worth = |&played| mating_score(&position.after(played)).map_or(0, |score| -score.value());
    let values: Vec<_> = leaf.moves().iter().map(worth).collect();
    let best = *values.iter().max()?;
    let logit = |value| (value - best) as f32 / (SPREAD * UNITS_PER_CENTIPAWN as f32);
    let logits = values
        .into_iter()
        .map(|value| logit(value).max(LOWEST_LOGIT));
    let wdl = super::chances([win, 0.0, -win], position.halfmoves());
    Some(Prediction::new(wdl, logits.collect()))
}
