//! Scores as users see them.

use std::fmt;

use crate::value::{self, Value};

/// The advantage at which half the games are won, which defines the centipawn as Stockfish does.
const EVEN_ODDS_CENTIPAWNS: f32 = 100.0;
/// Stockfish reports tablebase wins as this many centipawns, less their distance.
const TABLEBASE_CENTIPAWNS: i32 = 20_000;

/// A score from the view of the side to move. It displays as in UCI: `cp 25`, `mate -3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Score {
    /// An estimate. A strong engine wins half of its games from +100.
    Centipawns(i32),
    /// Mate in this many moves: negative when being mated, 0 when mated already.
    Mate(i32),
}

impl Score {
    #[doc(hidden)]
    pub fn from_value(value: Value) -> Self {
        if value::is_mate(value) {
            let plies = value::MATE - value.abs();
            Self::Mate(value.signum() * ((plies + 1) / 2))
        } else if value::is_decisive(value) {
            let plies = value::TABLEBASE_WIN - value.abs();
            Self::Centipawns(value.signum() * (TABLEBASE_CENTIPAWNS - plies))
        } else {
            Self::Centipawns(value / value::UNITS_PER_CENTIPAWN)
        }
    }

    /// A value that has this score.
    #[doc(hidden)]
    pub fn to_value(self) -> Value {
        match self {
            Self::Mate(moves @ 1..) => value::MATE - (2 * moves - 1),
            Self::Mate(moves) => -value::MATE - 2 * moves,
            Self::Centipawns(centipawns) if centipawns.abs() > TABLEBASE_CENTIPAWNS / 2 => {
                let plies = TABLEBASE_CENTIPAWNS - centipawns.abs();
                centipawns.signum() * (value::TABLEBASE_WIN - plies)
            }
            Self::Centipawns(centipawns) => value::from_centipawns(centipawns),
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Centipawns(centipawns) => write!(f, "cp {centipawns}"),
            Self::Mate(moves) => write!(f, "mate {moves}"),
        }
    }
}

/// The chances of a win, a draw and a loss for the side to move.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wdl {
    /// The probability of a win.
    pub win: f32,
    /// The probability of a draw.
    pub draw: f32,
    /// The probability of a loss.
    pub loss: f32,
}

impl Wdl {
    /// A certain win.
    pub const WIN: Self = Self::new(1.0, 0.0, 0.0);
    /// A certain draw.
    pub const DRAW: Self = Self::new(0.0, 1.0, 0.0);
    /// A certain loss.
    pub const LOSS: Self = Self::new(0.0, 0.0, 1.0);

    /// From three probabilities that sum to one.
    pub const fn new(win: f32, draw: f32, loss: f32) -> Self {
        Self { win, draw, loss }
    }

    /// From win minus loss, and the probability of a draw.
    pub fn from_q(q: f32, draw: f32) -> Self {
        Self::new((1.0 - draw + q) / 2.0, draw, (1.0 - draw - q) / 2.0)
    }

    /// Win minus loss, from -1 to 1.
    pub fn q(self) -> f32 {
        self.win - self.loss
    }

    /// The same chances for the other side.
    #[must_use]
    pub fn flipped(self) -> Self {
        Self::new(self.loss, self.draw, self.win)
    }

    /// A logistic model, in which the odds of winning change by a factor of e over `spread` cp.
    #[doc(hidden)]
    pub fn from_centipawns(centipawns: f32, spread: f32) -> Self {
        // `libm` gives the same bits on every CPU, which reproducible searches rely on.
        let win_chance =
            |lead: f32| 1.0 / (1.0 + libm::expf((EVEN_ODDS_CENTIPAWNS - lead) / spread));
        let (win, loss) = (win_chance(centipawns), win_chance(-centipawns));
        Self::new(win, (1.0 - win - loss).max(0.0), loss)
    }

    /// The chances that go with a search score.
    #[doc(hidden)]
    pub fn from_value(value: Value) -> Self {
        const SEARCH_SPREAD: f32 = 20.0;
        Self::from_centipawns(
            value as f32 / value::UNITS_PER_CENTIPAWN as f32,
            SEARCH_SPREAD,
        )
    }

    /// Centipawns proportional to the log odds, with 100 where win minus loss is one half.
    #[doc(hidden)]
    pub fn to_centipawns(self) -> i32 {
        let q = self.q().clamp(-0.99999, 0.99999);
        (EVEN_ODDS_CENTIPAWNS * q.atanh() / 0.5_f32.atanh()).round() as i32
    }
}
