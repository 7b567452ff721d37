//! Lazy SMP: which thread's result to play.

use engine_core::value;

use crate::Iteration;

/// The index of the result to play, given each thread's latest. The earlier thread wins a tie.
///
/// A proof comes first: the quickest win, or else the surest word that all is lost. Otherwise the
/// deepest search is believed, and of two as deep, the one that found more.
pub fn vote(threads: &[&Iteration]) -> usize {
    let standing = |result: &Iteration| {
        let value = result.lines.first()?.value;
        let proof = value::is_decisive(value).then_some((value > 0, value.abs()));
        Some((proof, result.depth, value))
    };
    (0..threads.len())
        .rev()
        .max_by_key(|&index| standing(threads[index]))
        .unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use engine_core::Position;
    use engine_core::value::{Value, mate_in, mated_in};

    use super::*;
    use crate::Line;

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
    fn depth_counts_first_and_then_value() {
        assert_eq!(winner(&[]), 0);
        assert_eq!(winner(&[(0, 50, 10), (1, 50, 10)]), 0);
        assert_eq!(winner(&[(0, 50, 10), (1, 50, 11)]), 1);
        assert_eq!(winner(&[(0, 50, 11), (1, 90, 10)]), 0);
        assert_eq!(winner(&[(0, 50, 11), (1, 50, 10), (1, 55, 11)]), 2);
    }

    #[test]
    fn a_proof_beats_any_depth() {
        let hopeful = (0, 900, 30);
        assert_eq!(
            winner(&[hopeful, (1, mate_in(9), 20), (2, mate_in(5), 8)]),
            2
        );
        assert_eq!(winner(&[hopeful, hopeful, (1, mated_in(8), 9)]), 2);
    }
}
