//! One side's wish to keep the game going, against an opponent who is yet to make mistakes.

use engine_core::value::{DRAW, Value};
use engine_core::{Color, Position, Role, exchange_value};

/// A draw costs that side its whole stake. While it is behind, losing a share of its men costs it
/// that share of the stake, so it avoids trades. No score falls by more, and none above zero falls.
#[derive(Clone, Copy, Debug)]
pub struct Contempt {
    side: Color,
    stake: Value,
    /// What its men are worth at the root, and at least 1.
    material: i32,
    key: u16,
}

/// Trades put at stake no more than so many times the deficit, so that scores have no step at zero.
const STAKE_PER_DEFICIT: i32 = 3;

/// What one side's men are worth in exchanges.
#[inline(always)]
pub fn material(position: &Position, side: Color) -> i32 {
    let worth = |role: Role| position.pieces(side, role).count() as i32 * exchange_value(role);
    Role::ALL.into_iter().map(worth).sum()
}

impl Contempt {
    /// Objective scores.
    pub const NONE: Self = Self {
        side: Color::White,
        stake: 0,
        material: 1,
        key: 0,
    };

    /// That of the side to move. `stake` is not negative.
    pub fn new(root: &Position, stake: Value) -> Self {
        let (side, material) = (root.turn(), material(root, root.turn()).max(1));
        let mixed = (side.fold_wb(stake, -stake).wrapping_mul(613)).wrapping_add(material);
        Self {
            side,
            stake,
            material,
            key: if stake == 0 { 0 } else { mixed as u16 | 1 },
        }
    }

    /// What a draw costs.
    pub fn stake(self) -> Value {
        self.stake
    }

    /// Tells its scores from those of another contempt, and is 0 only for objective ones.
    #[inline(always)]
    pub(crate) fn key(self) -> u16 {
        self.key
    }

    /// What a draw is worth to the side to move.
    #[inline(always)]
    pub(crate) fn draw(self, position: &Position) -> Value {
        DRAW - self.sign(position) * self.stake
    }

    /// A static score for the side to move, with what the trades since the root have cost.
    #[inline(always)]
    pub(crate) fn after_trades(self, position: &Position, value: Value) -> Value {
        if self.stake == 0 {
            return value;
        }
        let sign = self.sign(position);
        let at_stake = (-sign * value * STAKE_PER_DEFICIT).clamp(0, self.stake);
        let lost = (self.material - material(position, self.side)).max(0);
        value - sign * (at_stake * lost / self.material)
    }

    /// Whether a score for the side to move owes nothing to the contempt.
    #[inline(always)]
    pub(crate) fn spares(self, position: &Position, value: Value) -> bool {
        self.stake == 0 || self.sign(position) * value > DRAW
    }

    #[inline(always)]
    fn sign(self, position: &Position) -> i32 {
        if position.turn() == self.side { 1 } else { -1 }
    }
}

#[cfg(test)]
mod tests {
    use engine_core::Game;

    use super::*;

    fn position(fen: &str) -> Position {
        *Game::from_fen(fen).unwrap().position()
    }

    #[test]
    fn only_the_loss_of_its_own_men_while_behind_costs_a_share_of_the_stake() {
        let contempt = Contempt::new(&position("rr2k3/8/8/8/8/8/8/RR2K3 w - - 0 1"), 600);
        for (fen, value, expected) in [
            ("r3k3/8/8/8/8/8/8/R3K3 w - - 0 1", -500, -800),
            ("r3k3/8/8/8/8/8/8/R3K3 b - - 0 1", 500, 800),
            ("r3k3/8/8/8/8/8/8/R3K3 w - - 0 1", -10, -25),
            ("r3k3/8/8/8/8/8/8/R3K3 w - - 0 1", 40, 40),
            ("r3k3/8/8/8/8/8/8/4K3 w - - 0 1", -500, -1100),
            ("r3k3/8/8/8/8/8/8/RR2K3 w - - 0 1", -500, -500),
            ("r3k3/8/8/8/8/8/8/RRQ1K3 w - - 0 1", -500, -500),
        ] {
            let position = position(fen);
            assert_eq!(contempt.after_trades(&position, value), expected, "{fen}");
            assert_eq!(Contempt::NONE.after_trades(&position, value), value);
        }
    }
}
