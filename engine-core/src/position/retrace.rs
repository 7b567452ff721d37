//! Finding the move between two keys, for upcoming repetitions.

use shakmaty::Role;

use super::{Position, zobrist};
use crate::Move;

impl Position {
    /// What the pieces contribute to the change of key between two successive positions.
    #[inline]
    pub(crate) fn move_key(before: u64, after: u64) -> u64 {
        before ^ after ^ zobrist::TURN
    }

    /// Whether a legal move that is neither a capture nor a pawn move leads to this key.
    pub(crate) fn can_reach(&self, key: u64) -> bool {
        let wanted = Self::move_key(self.key, key);
        let occupied = self.occupied();
        for from in self.by_color(self.turn) & !self.by_role(Role::Pawn) {
            let piece = self.role_at(from).unwrap_or(Role::King).of(self.turn);
            let landing = wanted ^ zobrist::piece(piece, from);
            for to in self.piece_attacks(piece.role, from) & !occupied {
                if zobrist::piece(piece, to) == landing {
                    let step = Move::normal(from, to);
                    return self.is_legal(step) && self.after(step).key == key;
                }
            }
        }
        false
    }
}
