//! Leaf counts, the standard test of move generation.

use crate::Position;

/// The number of move sequences of exactly `depth` plies.
pub fn perft(position: &Position, depth: u32) -> u64 {
    match depth {
        0 => 1,
        1 => position.move_list().len() as u64,
        _ => {
            let moves = position.move_list();
            moves
                .iter()
                .map(|&played| perft(&position.after(played), depth - 1))
                .sum()
        }
    }
}
