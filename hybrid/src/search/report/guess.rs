//! Moves judged without a search, by an evaluator that cannot fail.

use engine_core::value::{self, Value};
use engine_core::{Move, Position, StaticEvaluator};
use nets::classical::Classical;

/// The move that looks best one ply ahead, with its value. One that loses material comes last.
pub(super) fn best_looking(position: &Position, moves: &[Move]) -> Option<(Move, Value)> {
    let judged = moves
        .iter()
        .map(|&played| (played, value_of(position, played)));
    judged.max_by_key(|&(played, value)| {
        let is_safe = value::is_mate(value) || position.exchange_at_least(played, 0);
        (is_safe, value)
    })
}

/// What a move looks to be worth.
pub(super) fn value_of(position: &Position, played: Move) -> Value {
    let next = position.after(played);
    if next.is_checkmate() {
        value::mate_in(1)
    } else {
        -Classical.score(&next).value()
    }
}
