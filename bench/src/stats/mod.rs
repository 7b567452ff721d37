//! From results to Elo, sequential tests and rating lists.

mod args;
mod elo;
mod rating;
mod sprt;
mod standings;

pub use args::SprtArgs;
pub use elo::{Estimate, Tally};
pub use rating::RatingList;
pub use sprt::{Model, Sequence, Sprt};
pub use standings::{Encounter, Pairing, Standings};

/// The half-width of a 95% interval, in standard deviations.
pub const Z_95: f64 = 1.959_963_984_540_054;
/// Normalised Elo for each standard deviation of a game by which the score exceeds one half.
const NORMALISED_ELO_SCALE: f64 = 800.0 / std::f64::consts::LN_10;

/// The score that a lead in Elo is expected to make.
pub fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + 10_f64.powf(-elo / 400.0))
}
