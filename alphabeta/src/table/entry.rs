//! What the table knows of one position, and how that fits in 64 bits.

use engine_core::value::{self, Value};
use engine_core::{Move, Position};

const DEPTH_OFFSET: i32 = 2;
const NO_EVALUATION: i16 = i16::MIN;
pub(super) const AGES: u8 = 32;

/// How a stored value relates to the true one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Unknown = 0,
    Lower = 1,
    Upper = 2,
    Exact = 3,
}

impl Kind {
    #[inline(always)]
    pub fn bounds_below(self) -> bool {
        self as u8 & Self::Lower as u8 != 0
    }

    #[inline(always)]
    pub fn bounds_above(self) -> bool {
        self as u8 & Self::Upper as u8 != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    /// `Move::NULL` if none. After a collision it may be illegal.
    pub best: Move,
    pub value: Value,
    pub kind: Kind,
    /// The evaluator's score, before damping and correction.
    pub evaluation: Option<Value>,
    /// 0 for quiescence, -1 for no search.
    pub depth: i32,
    /// Whether the position has been on a principal variation.
    pub was_pv: bool,
}

impl Entry {
    pub const BLANK: Self = Self {
        best: Move::NULL,
        value: 0,
        kind: Kind::Unknown,
        evaluation: None,
        depth: -1,
        was_pv: false,
    };

    /// Whether the entry shows on which side of `threshold` the true value lies.
    #[inline(always)]
    pub fn settles(&self, threshold: Value) -> bool {
        if self.value >= threshold {
            self.kind.bounds_below()
        } else {
            self.kind.bounds_above()
        }
    }

    /// Counts a decisive value from the position itself, for storing.
    #[inline(always)]
    pub fn seen_from_node(mut self, ply: usize) -> Self {
        if value::is_decisive(self.value) {
            self.value += self.value.signum() * ply as Value;
        }
        self
    }

    /// Counts a decisive value from the root, or drops it if the fifty-move rule may come first.
    #[inline(always)]
    pub fn seen_from_root(mut self, position: &Position, ply: usize) -> Self {
        if value::is_decisive(self.value) {
            let end = if value::is_mate(self.value) {
                value::MATE
            } else {
                value::TABLEBASE_WIN
            };
            if end - self.value.abs() + position.halfmoves() as Value > 100 {
                (self.value, self.kind) = (0, Kind::Unknown);
            } else {
                self.value -= self.value.signum() * ply as Value;
            }
        }
        self
    }
}

/// From the low end: move, value, evaluation (16 bits each), depth (8), kind (2), PV (1), age (5).
/// All zero is an empty slot.
#[derive(Clone, Copy)]
pub(super) struct Packed(pub u64);

impl Packed {
    #[inline(always)]
    pub fn new(entry: &Entry, age: u8) -> Self {
        let evaluation = entry.evaluation.map_or(NO_EVALUATION, |value| value as i16);
        Self(
            u64::from(entry.best.to_bits())
                | u64::from(entry.value as u16) << 16
                | u64::from(evaluation as u16) << 32
                | u64::from((entry.depth + DEPTH_OFFSET) as u8) << 48
                | (entry.kind as u64) << 56
                | u64::from(entry.was_pv) << 58
                | u64::from(age) << 59,
        )
    }

    #[inline(always)]
    pub fn unpack(self) -> Entry {
        let evaluation = (self.0 >> 32) as i16;
        Entry {
            best: self.best(),
            value: Value::from((self.0 >> 16) as i16),
            kind: match self.0 >> 56 & 3 {
                0 => Kind::Unknown,
                1 => Kind::Lower,
                2 => Kind::Upper,
                _ => Kind::Exact,
            },
            evaluation: (evaluation != NO_EVALUATION).then_some(evaluation.into()),
            depth: self.depth(),
            was_pv: self.0 >> 58 & 1 != 0,
        }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn best(self) -> Move {
        Move::from_bits(self.0 as u16)
    }

    #[inline(always)]
    pub fn with_best(self, best: Move) -> Self {
        Self(self.0 & !0xffff | u64::from(best.to_bits()))
    }

    #[inline(always)]
    pub fn depth(self) -> i32 {
        i32::from((self.0 >> 48) as u8) - DEPTH_OFFSET
    }

    /// Searches started since this was stored.
    #[inline(always)]
    pub fn staleness(self, age: u8) -> i32 {
        i32::from(age.wrapping_sub((self.0 >> 59) as u8) % AGES)
    }
}
