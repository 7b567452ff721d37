//! Reading a line of play back out of the table.

use engine_core::{Move, Position};

use super::{Kind, Table};

impl Table {
    /// The legal line that the table expects from `start`, as far as it knows or for `plies`.
    pub fn line(&self, start: &Position, plies: usize) -> Vec<Move> {
        let mut position = *start;
        let next = || {
            let played = self.expected_move(&position)?;
            position.play(played);
            Some(played)
        };
        std::iter::from_fn(next).take(plies).collect()
    }

    fn expected_move(&self, position: &Position) -> Option<Move> {
        let entry = self.probe(Self::key(position))?;
        if position.is_legal(entry.best) {
            return Some(entry.best);
        }
        if entry.kind != Kind::Upper {
            return None;
        }
        // Every move failed low, so none was stored. The best try leaves the opponent the least.
        let tries = position.legal_moves().filter_map(|played| {
            let reply = self.probe(Self::key(&position.after(played)))?;
            (reply.kind != Kind::Unknown).then_some((reply.value, played))
        });
        tries
            .min_by_key(|&(value, _)| value)
            .map(|(_, played)| played)
    }
}
