//! Static exchange evaluation.

use shakmaty::{Role, attacks};

use super::{Position, sliders};
use crate::Move;

/// What a piece is worth in an exchange, with a pawn at 100.
#[inline]
pub const fn exchange_value(role: Role) -> i32 {
    match role {
        Role::Pawn => 100,
        Role::Knight => 390,
        Role::Bishop => 410,
        Role::Rook => 630,
        Role::Queen => 1230,
        Role::King => 0,
    }
}

impl Position {
    /// Whether a legal move gains at least `threshold` once both sides have made every capture on
    /// its square that pays. Of the pins, only those on the side to move are seen.
    #[doc(hidden)]
    #[inline(always)]
    pub fn exchange_at_least(&self, played: Move, threshold: i32) -> bool {
        if played.is_castle() {
            return threshold <= 0;
        }
        let (from, to) = (played.from(), played.to());
        let moved = self.role_at(from).map_or(0, exchange_value);
        let placed = played.promotion().map_or(moved, exchange_value);
        let gain = self.captured(played).map_or(0, exchange_value) + placed - moved;
        if gain < threshold {
            return false;
        }
        // The lead of the side that captured last, if it loses the capturing piece for nothing.
        let mut lead = gain - threshold - placed;
        if lead >= 0 {
            return true;
        }

        let mut occupied = self
            .occupied()
            .without(from)
            .without(played.capture_square());
        let able = !self.pinned | attacks::ray(self.king(self.turn), to);
        let mut attackers = self.attackers(to, occupied);
        let mut side = !self.turn;
        loop {
            attackers &= occupied & able;
            let ours = attackers & self.by_color(side);
            let cheapest = Role::ALL
                .into_iter()
                .find_map(|role| Some((role, (ours & self.by_role(role)).first()?)));
            let Some((role, square)) = cheapest else {
                return side != self.turn;
            };
            if role == Role::King {
                let defended = attackers != ours;
                return (side == self.turn) != defended;
            }
            // A tie goes to the side that moved first, hence the extra point at each turn.
            lead = -lead - 1 - exchange_value(role);
            if lead >= 0 {
                return side == self.turn;
            }
            occupied.discard(square);
            if matches!(role, Role::Pawn | Role::Bishop | Role::Queen) {
                attackers |= sliders::bishop(to, occupied) & self.diagonal_sliders();
            }
            if matches!(role, Role::Rook | Role::Queen) {
                attackers |= sliders::rook(to, occupied) & self.straight_sliders();
            }
            side = !side;
        }
    }
}
