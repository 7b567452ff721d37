//! Moves from which the best is taken one at a time, because few nodes need them all.

use arrayvec::ArrayVec;
use engine_core::Move;

const MAX_MOVES: usize = 256;
/// The keys that one vector instruction compares.
const GROUP: usize = 8;
/// Above every key.
const CEILING: i32 = 1 << 30;

pub(super) struct Ranking {
    moves: ArrayVec<Move, MAX_MOVES>,
    /// The score above the move's index, so that a plain maximum finds both, and then padding.
    keys: ArrayVec<i32, { MAX_MOVES + GROUP }>,
    last_key: i32,
    taken: usize,
}

impl Ranking {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            moves: ArrayVec::new(),
            keys: ArrayVec::new(),
            last_key: CEILING,
            taken: 0,
        }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.moves.clear();
        self.keys.clear();
        (self.last_key, self.taken) = (CEILING, 0);
    }

    #[inline(always)]
    pub fn push(&mut self, waiting: Move) {
        self.moves.push(waiting);
    }

    /// Scores all the moves, each within 2^21 of zero. Of equal ones, the earlier goes first.
    #[inline(always)]
    pub fn rank(&mut self, score: impl Fn(Move) -> i32) {
        for (index, &waiting) in self.moves.iter().enumerate() {
            self.keys
                .push(score(waiting) << 8 | i32::from(!(index as u8)));
        }
        let _ = self.keys.try_extend_from_slice(&[-CEILING; GROUP - 1]);
    }

    /// The next move, and its score.
    #[inline(always)]
    pub fn take_best(&mut self) -> Option<(Move, i32)> {
        if self.taken == self.moves.len() {
            return None;
        }
        self.taken += 1;
        // Unsigned, the difference is greatest for the key just under the last. So no key is ever
        // removed, which would make the next vector load wait for the store.
        let mut nearest = [0; GROUP];
        for group in self.keys.as_chunks::<GROUP>().0 {
            for (nearest, key) in nearest.iter_mut().zip(group) {
                *nearest = key
                    .wrapping_sub(self.last_key)
                    .cast_unsigned()
                    .max(*nearest);
            }
        }
        let step = nearest.into_iter().fold(0, u32::max);
        self.last_key = self.last_key.wrapping_add_unsigned(step);
        let index = usize::from(!(self.last_key as u8));
        Some((self.moves[index], self.last_key >> 8))
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::iter::from_fn;

    use engine_core::Position;

    use super::*;

    #[test]
    fn moves_come_in_the_order_of_a_stable_sort() {
        let moves = Position::default().move_list();
        let score = |played: Move| (i32::from(played.to_bits() % 7) - 3) * 600_000;
        let mut ranking = Ranking::new();
        for count in 0..=moves.len() {
            ranking.clear();
            moves[..count].iter().for_each(|&one| ranking.push(one));
            ranking.rank(score);
            let mut sorted = Vec::from_iter(moves[..count].iter().map(|&one| (one, score(one))));
            sorted.sort_by_key(|&(_, score)| Reverse(score));
            assert_eq!(Vec::from_iter(from_fn(|| ranking.take_best())), sorted);
        }
    }
}
