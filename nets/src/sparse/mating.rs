//! What replaces the net where a mate is at hand, or a bare king is to be mated.
//!
//! A net gives every safe move against a bare king the same value, and sees too few of these
//! endings for its policy to lead anywhere. So both follow the hand-written mating terms.

use engine_core::value::UNITS_PER_CENTIPAWN;
use engine_core::{Color, Leaf, Position, Prediction, Role, Wdl};

use crate::classical::{freedom, mating_score, steps_from_post};

/// By so much a mate's logit leads the others.
const MATE_LEAD: f32 = 5.0;
/// The centipawns that make a move e times less likely.
const SPREAD: f32 = 6.0;
/// The centipawns that the policy adds for each step of the mating king towards its post.
const POST_STEP: i32 = 6;
/// Keeps every move within the tree's reach, for the mates that the terms do not see.
const LOWEST_LOGIT: f32 = -5.0;
/// Odds of a win that no other ending gets, so that the last piece is taken.
const WIN_LOGIT: f32 = 6.0;
/// The tree does not find the mate with bishop and knight, and should not trade down to it.
const BISHOP_AND_KNIGHT_LOGIT: f32 = 1.0;
/// The part of a win that a king in the open takes away, after so many plies with no capture.
const FREE_KING_DISCOUNT: f32 = 0.5;
const PATIENT_PLIES: f32 = 10.0;

/// Gives a mate in one nearly all of the policy, and its value. `checks` are places among the moves.
#[inline(always)]
pub fn see_mate(
    leaf: &Leaf<'_>,
    checks: impl IntoIterator<Item = usize>,
    prediction: &mut Prediction,
) {
    for place in checks {
        if leaf.position().after(leaf.moves()[place]).is_checkmate() {
            let highest = prediction.logits.iter().copied().fold(f32::MIN, f32::max);
            prediction.logits[place] = highest + MATE_LEAD;
            prediction.wdl = Wdl::WIN;
            return;
        }
    }
}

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
    let weak = position.turn() ^ (sign > 0.0);
    let step = sign as i32 * POST_STEP * UNITS_PER_CENTIPAWN;
    let worth = |&played| {
        let after = position.after(played);
        mating_score(&after).map_or(0, |score| {
            -score.value() - step * steps_from_post(&after, weak)
        })
    };
    let values: Vec<_> = leaf.moves().iter().map(worth).collect();
    let best = *values.iter().max()?;
    let logit = |value| (value - best) as f32 / (SPREAD * UNITS_PER_CENTIPAWN as f32);
    let logits = values
        .into_iter()
        .map(|value| logit(value).max(LOWEST_LOGIT));
    let wdl = super::chances([win, 0.0, -win], position.halfmoves());
    let wdl = with_urgency(wdl, position, weak);
    let mut prediction = Prediction::new(wdl, logits.collect());
    see_mate(leaf, 0..leaf.moves().len(), &mut prediction);
    Some(prediction)
}

/// Discounts a win while the bare king stays free, so that progress shows in the tree's values.
/// A fresh capture or promotion is not discounted, or the tree would put it off.
fn with_urgency(wdl: Wdl, position: &Position, weak: Color) -> Wdl {
    let urgency = (position.halfmoves() as f32 / PATIENT_PLIES).min(1.0);
    let kept = 1.0 - FREE_KING_DISCOUNT * urgency * freedom(position, weak);
    let (win, loss) = (wdl.win * kept, wdl.loss * kept);
    Wdl::new(win, (1.0 - win - loss).max(0.0), loss)
}
