//! Policy/value nets in Lc0's formats.
//!
//! A file becomes a `Model`, which is a list of steps. Tuned kernels run it on the CPU or a GPU.
//! The plain Candle graph is their twin, and gives a GPU's exact answers.

mod census;
mod cpu;
#[cfg(feature = "cudarc")]
mod cuda;
mod drift;
mod error;
mod file;
mod graph;
mod header;
pub(crate) mod input;
mod model;
mod network;
mod opening;
pub(crate) mod policy;
mod precision;
pub(crate) mod proto;
mod session;
mod shared;
mod specimens;
mod tensor;
#[cfg(test)]
mod tests;
mod text;
pub(crate) mod view;

pub use drift::Drift;
pub use error::NetError;
pub use network::{Backend, Network};
pub use precision::Precision;
