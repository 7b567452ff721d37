//! The searches' internal scale. Every value fits in 16 bits.

/// A score from the side to move's view, in thirds of a centipawn, or a decisive one.
pub type Value = i32;

/// Whole centipawns are too coarse for move ordering and correction histories.
pub const UNITS_PER_CENTIPAWN: Value = 3;
/// The longest line that alpha-beta searches.
pub const MAX_PLY: usize = 246;
/// A drawn position.
pub const DRAW: Value = 0;
/// Beyond every real value.
pub const INFINITE: Value = 32_001;
/// Mate on the board, for the winner. Each ply of distance costs one unit.
pub const MATE: Value = 32_000;
/// The lowest value that stands for a mate.
pub const SLOWEST_MATE: Value = MATE - 1_000;
/// A tablebase win on the board. Each ply of distance costs one unit.
pub const TABLEBASE_WIN: Value = SLOWEST_MATE - 1;
/// The highest value that an evaluator may give. All above are decisive.
pub const MAX_EVALUATION: Value = 30_000;

/// Converts centipawns, staying short of the decisive values.
#[inline]
pub fn from_centipawns(centipawns: i32) -> Value {
    centipawns
        .saturating_mul(UNITS_PER_CENTIPAWN)
        .clamp(-MAX_EVALUATION, MAX_EVALUATION)
}

/// The value of mating in so many plies.
#[inline]
pub const fn mate_in(plies: usize) -> Value {
    MATE - plies as Value
}

/// The value of being mated in so many plies.
#[inline]
pub const fn mated_in(plies: usize) -> Value {
    -mate_in(plies)
}

/// Whether the value is a mate, for either side.
#[inline]
pub const fn is_mate(value: Value) -> bool {
    value.abs() >= SLOWEST_MATE
}

/// Whether the value is a mate or a tablebase win, for either side.
#[inline]
pub const fn is_decisive(value: Value) -> bool {
    value.abs() > MAX_EVALUATION
}
