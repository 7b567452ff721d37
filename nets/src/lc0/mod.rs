//! Policy/value nets in Lc0's formats.
//!
//! A file becomes a `Model`, which is a list of steps. The tuned kernels run it on the CPU, and the
//! plain Candle graph runs it anywhere else.

mod census;
mod cpu;
mod drift;
mod error;
mod file;
mod graph;
mod header;
pub(crate) mod input;
mod model;
mod network;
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
