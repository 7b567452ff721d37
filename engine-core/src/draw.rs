//! The one draw rule of both searches.

use crate::{Game, Position};

/// The keys of the game up to the root, followed by those of the line being searched.
#[derive(Clone, Debug, Default)]
pub struct KeyHistory {
    keys: Vec<u64>,
    root: usize,
}

impl KeyHistory {
    /// Starts at the game's current position, which is the root.
    pub fn new(game: &Game) -> Self {
        let positions = game.positions();
        let root = game.position().reversible_plies().min(positions.len() - 1);
        let recent = &positions[positions.len() - 1 - root..];
        Self {
            keys: recent.iter().map(Position::key).collect(),
            root,
        }
    }

    /// Extends the line by the position after a move or a null move.
    #[inline]
    pub fn push(&mut self, position: &Position) {
        self.keys.push(position.key());
    }

    /// Undoes one `push`.
    #[inline]
    pub fn pop(&mut self) {
        self.keys.pop();
    }

    /// Undoes every `push`.
    #[inline]
    pub fn rewind(&mut self) {
        self.keys.truncate(self.root + 1);
    }

    /// Whether a search scores `position`, the last one pushed, as a draw: by material, by fifty
    /// moves, as a threefold repetition, or as a repetition of a position after the root.
    #[inline(always)]
    pub fn is_draw(&self, position: &Position) -> bool {
        if position.halfmoves() >= 100 {
            return !position.is_checkmate();
        }
        let mut occurrences = self.earlier_occurrences(position);
        occurrences
            .next()
            .is_some_and(|index| index > self.root || occurrences.next().is_some())
            || position.is_insufficient_material()
    }

    /// Whether `position`, the last one pushed, has stood before.
    #[inline]
    pub fn is_repeated(&self, position: &Position) -> bool {
        self.earlier_occurrences(position).next().is_some()
    }

    /// Whether the side to move in `position`, the last one pushed, has a move that `is_draw`
    /// would score as a repetition.
    #[inline(always)]
    pub fn can_repeat(&self, position: &Position) -> bool {
        let reach = position.reversible_plies();
        if reach < 3 {
            return false;
        }
        let last = self.keys.len().saturating_sub(1);
        let first = last.saturating_sub(reach);
        let change = |index: usize| Position::move_key(self.keys[index - 1], self.keys[index]);
        // The opponent's moves since the earlier position must cancel out, which is rare.
        let mut displaced = 0;
        let mut index = last;
        while index > first {
            displaced ^= change(index);
            let target = index - 1;
            if displaced == 0
                && (target > self.root || self.keys[first..target].contains(&self.keys[target]))
                && position.can_reach(self.keys[target])
            {
                return true;
            }
            index = index.saturating_sub(2);
        }
        false
    }

    #[inline]
    fn earlier_occurrences(&self, position: &Position) -> impl Iterator<Item = usize> {
        let last = self.keys.len().saturating_sub(1);
        let key = position.key();
        (2..position.reversible_plies().min(last) / 2 + 1)
            .map(move |moves_back| last - 2 * moves_back)
            .filter(move |&index| self.keys[index] == key)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::seq::IndexedRandom;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn upcoming_repetitions_are_those_that_a_move_would_show() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut found = 0;
        for round in 0..600 {
            let mut game = Game::from_fen("kb6/p1p5/P1P5/8/8/6p1/6P1/4K2R w K -").unwrap();
            let mut history = KeyHistory::new(&game);
            for ply in 0..40 {
                let moves = game.position().move_list();
                let Some(&played) = moves.choose(&mut random) else {
                    break;
                };
                game.play(played).unwrap();
                let position = game.position();
                if ply < round % 30 {
                    history = KeyHistory::new(&game);
                } else {
                    history.push(position);
                }
                let expected = position.legal_moves().any(|next| {
                    let child = position.after(next);
                    history.push(&child);
                    let repeats = history.is_repeated(&child) && history.is_draw(&child);
                    history.pop();
                    repeats
                });
                assert_eq!(history.can_repeat(position), expected, "{game:?}");
                found += usize::from(expected);
            }
        }
        assert!(found > 50, "{found}");
    }
}
