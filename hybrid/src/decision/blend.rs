//! The blend: the move played is the best by alpha-beta's score and the tree's value together.
//!
//! Alpha-beta has an exact score only for its own move. But a rival beats that move in the blend
//! just when its score is above a bar, so one zero-window check settles it. That bar is the guard's.

use super::TreeMove;
use crate::settings::Config;

/// Centipawns for a unit of the inverse tanh of win minus loss, which puts 100 at one half.
const CENTIPAWNS: f64 = 182.0;
/// Nearer to certainty than this, a difference in value says nothing.
const SATURATED: f32 = 0.98;
/// A move with less than this part of the leader's visits has too unsure a value.
const LEAST_PART: u64 = 8;
/// Steadies the ratio of two moves' visits while there are few.
const PRIOR_VISITS: f64 = 10.0;

/// The tree's moves that could beat alpha-beta's, the likeliest first, each with the centipawns
/// that it may lie below the root score. `ahead` are those that the tree ranks above `own`.
pub(super) fn rivals(
    config: &Config,
    weight: f64,
    ahead: &[TreeMove],
    own: Option<&TreeMove>,
) -> Vec<(TreeMove, i32)> {
    let margin = |rival: &TreeMove| {
        let preference = preference(config, rival, own?)?;
        (preference > 0.0).then(|| (*rival, (preference * weight / (1.0 - weight)) as i32))
    };
    let is_known = |rival: &&TreeMove| rival.visits * LEAST_PART > ahead[0].visits;
    let mut rivals: Vec<_> = ahead.iter().filter(is_known).filter_map(margin).collect();
    rivals.sort_by_key(|&(_, margin)| std::cmp::Reverse(margin));
    rivals
}

/// The centipawns by which the tree puts one move above another. Visits count for a little, as
/// they hold the policy's opinion.
fn preference(config: &Config, one: &TreeMove, other: &TreeMove) -> Option<f64> {
    let centipawns = |q: f32| CENTIPAWNS * libm::atanh(q.clamp(-SATURATED, SATURATED).into());
    let by_value = centipawns(one.value?) - other.value.or(one.value).map(centipawns)?;
    let [ones, others] = [one, other].map(|tree_move| tree_move.visits as f64 + PRIOR_VISITS);
    Some(by_value + f64::from(config.hybrid.blend_visits) * libm::log2(ones / others))
}
