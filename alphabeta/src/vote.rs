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

#[cfg(test)]
mod tests {
    use engine_core::Position;
    use engine_core::value::{mate_in, mated_in};

    use super::*;

    /// Each ballot is a move's index, its value and the depth.
    fn winner(ballots: &[(usize, Value, u32)]) -> usize {
        let moves = Position::default().move_list();
        let result = |&(index, value, depth): &(usize, Value, u32)| Iteration {
            depth,
            selective_depth: depth,
            complete: true,
            lines: vec![Line {
                value,
                is_lower_bound: false,
                moves: vec![moves[index]],
            }],
            best_move_node_share: 1.0,
        };
        let results: Vec<_> = ballots.iter().map(result).collect();
        vote(&results.iter().collect::<Vec<_>>())
    }

    #[test]
    fn depth_value_and_numbers_all_count() {
        assert_eq!(winner(&[]), 0);
        assert_eq!(winner(&[(0, 50, 10), (1, 50, 10)]), 0);
        assert_eq!(winner(&[(0, 50, 10), (1, 50, 11)]), 1);
        assert_eq!(winner(&[(0, 50, 11), (1, 90, 10)]), 1);
        assert_eq!(winner(&[(0, 55, 11), (1, 50, 10), (1, 50, 11)]), 2);
    }

    #[test]
    fn a_proof_beats_a_majority() {
        let hopeful = (0, 900, 30);
        assert_eq!(
            winner(&[hopeful, (1, mate_in(9), 20), (2, mate_in(5), 8)]),
            2
        );
        assert_eq!(winner(&[hopeful, hopeful, (1, mated_in(8), 9)]), 2);
    }
}
