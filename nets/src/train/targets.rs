//! What the policy/value nets are to learn from a record's labels.

use engine_core::value::{self, UNITS_PER_CENTIPAWN};
use engine_core::{Move, Position, Wdl};

use super::record::{MoveLabels, Ply, sorted_moves};

/// The centipawns over which the odds of winning change by a factor of e. A small share of a far
/// wider curve keeps a difference between won positions, without which the tree would shuffle.
const SPREAD: f32 = 75.0;
const WIDE_SPREAD: f32 = 500.0;
const WIDE_SHARE: f32 = 0.1;
/// The centipawns of quiescence value that make a move e times less likely, in a level position
/// and for each further pawn by which one side leads.
const MOVE_SPREAD: f32 = 22.0;
const MOVE_SPREAD_PER_PAWN: f32 = 5.0;
/// The share of the policy that goes to the search's choice, where every move has a value too.
const CHOICE_SHARE: f32 = 0.5;

/// Each legal move with its probability.
pub type Policy = Box<[(Move, half::f16)]>;

fn mix(first: [f32; 3], second: [f32; 3], share: f32) -> [f32; 3] {
    std::array::from_fn(|at| first[at] + share * (second[at] - first[at]))
}

fn centipawns(value: i16) -> f32 {
    f32::from(value) / UNITS_PER_CENTIPAWN as f32
}

/// The chances of a win, a draw and a loss, from a search value or a result or both.
pub fn chances(value: Option<i16>, outcome: Option<f32>, result_weight: f32) -> Option<[f32; 3]> {
    let searched = value.map(|value| {
        let [narrow, wide] = [SPREAD, WIDE_SPREAD].map(|spread| {
            let wdl = Wdl::from_centipawns(centipawns(value), spread);
            [wdl.win, wdl.draw, wdl.loss]
        });
        mix(narrow, wide, WIDE_SHARE)
    });
    let played =
        outcome.map(|outcome| [outcome.max(0.0), 1.0 - outcome.abs(), (-outcome).max(0.0)]);
    match (searched, played) {
        (Some(searched), Some(played)) => Some(mix(searched, played, result_weight)),
        _ => searched.or(played),
    }
}

/// `None` for a ply with no move to learn.
pub fn policy(position: &Position, ply: &Ply) -> Option<Policy> {
    let (best, moves) = (ply.best?, sorted_moves(position));
    let (weights, choice_share): (Vec<f32>, _) = match &ply.moves {
        MoveLabels::None => (vec![1.0; moves.len()], 1.0),
        MoveLabels::Visits(visits) => (visits.iter().map(|&count| count.into()).collect(), 0.0),
        MoveLabels::Values(values) => {
            let highest = *values.iter().max()?;
            let lead = match value::is_decisive(highest.into()) {
                true => 0.0,
                false => centipawns(highest).abs() / 100.0,
            };
            let spread = MOVE_SPREAD + MOVE_SPREAD_PER_PAWN * lead;
            let weight = |&value| libm::expf((centipawns(value) - centipawns(highest)) / spread);
            (values.iter().map(weight).collect(), CHOICE_SHARE)
        }
    };
    let total: f32 = weights.iter().sum();
    let (scale, choice_share) = match total > 0.0 {
        true => ((1.0 - choice_share) / total, choice_share),
        false => (0.0, 1.0),
    };
    let shares = moves.into_iter().zip(weights).map(|(played, weight)| {
        let share = weight * scale + if played == best { choice_share } else { 0.0 };
        (played, half::f16::from_f32(share))
    });
    Some(shares.collect())
}

/// What cross-entropy would be for a perfect net.
pub fn entropy(probabilities: &[f32]) -> f32 {
    let possible = probabilities.iter().filter(|&&chance| chance > 1e-6);
    -possible
        .map(|&chance| f64::from(chance * libm::logf(chance)))
        .sum::<f64>() as f32
}
