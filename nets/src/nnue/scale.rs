//! Turns a net's output into normalised values. `docs/evaluators.md` says how the scales were set.
//!
//! A score is `100 cp × (psqt + positional) / H × (1 + A × pieces / 62 + B × pawns / 16)`, where
//! `H` is the output worth 100 cp with bare kings, and `A` and `B` approximate the material scaling of
//! the net's own release.

use engine_core::{Evaluation, Position, Role, value};

use super::Output;

/// The pieces of the starting position, at 3, 3, 5 and 9.
const ALL_PIECES: i64 = 62;
const FRACTION_BITS: u32 = 24;

/// The worth of one unit of output, in fixed point. It rises with the material on the board, so
/// that the side that is ahead does not trade down into an ending that it cannot win.
#[derive(Clone, Copy)]
pub struct Scale {
    base: i64,
    per_piece_point: i64,
    per_pawn: i64,
}

impl Scale {
    /// For a net that was trained on normalised values, and gives sixteenths of a centipawn.
    pub const SIXTEENTHS: Self = Self::new(1600, 0, 0);

    /// `hundred` is the output worth 100 cp with bare kings. A full set of pieces, and one of
    /// pawns, each add the given percentage to the worth of an output.
    pub const fn new(hundred: i64, pieces_percent: i64, pawns_percent: i64) -> Self {
        let base = ((100 * value::UNITS_PER_CENTIPAWN as i64) << FRACTION_BITS) / hundred;
        Self {
            base,
            per_piece_point: base * pieces_percent / (100 * ALL_PIECES),
            per_pawn: base * pawns_percent / (100 * 16),
        }
    }

    #[inline(always)]
    pub fn normalise(&self, output: Output, position: &Position) -> Evaluation {
        let count = |role| position.by_role(role).count() as i64;
        let minors = count(Role::Knight) + count(Role::Bishop);
        let points = 3 * minors + 5 * count(Role::Rook) + 9 * count(Role::Queen);
        let worth = self.base + self.per_piece_point * points + self.per_pawn * count(Role::Pawn);
        let sum = i64::from(output.psqt) + i64::from(output.positional);
        // The worth is well under one half, so any two outputs give a 32-bit value.
        Evaluation::from_value((sum * worth / (1 << FRACTION_BITS)) as i32)
    }
}
