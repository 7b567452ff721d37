//! Lazy SMP: which thread's result to play.

use engine_core::value::{self, Value};

use crate::{Iteration, Line};

/// What the most pessimistic thread's vote still weighs, for each ply of its depth.
const BASE_WEIGHT: Value = 12;

/// The index of the result to play, given each thread's latest. The earlier thread wins a tie.
///
/// A proven result comes first. Otherwise threads vote for their moves, with more weight the deeper
/// they got and the more they found.
pub fn vote(threads: &[&Iteration]) -> usize {
    let ballots = || {
        let results = threads.iter().enumerate();
        results.filter_map(|(index, result)| Some((index, result.depth, result.lines.first()?)))
    };
    let values = || ballots().map(|(.., line)| line.value);
    let (Some(lowest), Some(highest)) = (values().min(), values().max()) else {
        return 0;
    };
    // The quickest win, or else the surest word that all is lost.
    let proven = [highest, lowest]
        .into_iter()
        .find(|&value| value::is_decisive(value) && (value > 0 || value == lowest));
    if let Some(value) = proven {
        let mut finders = ballots().filter(|(.., line)| line.value == value);
        return finders.next().map_or(0, |(index, ..)| index);
    }

    let weight =
        |depth: u32, line: &Line| i64::from(line.value - lowest + BASE_WEIGHT) * i64::from(depth);
    let support = |line: &Line| -> i64 {
        let allies = ballots().filter(|(.., other)| other.moves.first() == line.moves.first());
        allies.map(|(_, depth, other)| weight(depth, other)).sum()
    };
    let winner = ballots()
        .rev()
        .max_by_key(|&(_, depth, line)| (support(line), !line.is_lower_bound, depth));
    winner.map_or(0, |(index, ..)| index)
}
