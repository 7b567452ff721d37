//! A term with one value for the middlegame and one for the ending.

use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

use engine_core::{Position, Role};

/// Minor pieces count 1, rooks 2 and queens 4.
const OPENING_PHASE: i32 = 24;

/// The middlegame value, then the ending's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tapered(pub i32, pub i32);

impl Tapered {
    /// Interpolates by the pieces left on the board.
    pub fn blend(self, position: &Position) -> i32 {
        let count = |role| position.by_role(role).count() as i32;
        let minors = count(Role::Knight) + count(Role::Bishop);
        let phase = (minors + 2 * count(Role::Rook) + 4 * count(Role::Queen)).min(OPENING_PHASE);
        (self.0 * phase + self.1 * (OPENING_PHASE - phase)) / OPENING_PHASE
    }
}

impl Add for Tapered {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Sub for Tapered {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl AddAssign for Tapered {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Tapered {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// A term that applies so many times.
impl Mul<usize> for Tapered {
    type Output = Self;

    fn mul(self, times: usize) -> Self {
        Self(self.0 * times as i32, self.1 * times as i32)
    }
}
