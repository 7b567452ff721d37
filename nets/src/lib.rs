//! Neural networks and evaluators of the Tribune chess engine (internal).

pub mod classical;
pub mod isa;
pub mod nnue;
