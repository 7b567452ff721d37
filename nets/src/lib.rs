//! Neural networks and evaluators of the Tribune chess engine (internal).

pub mod classical;
mod device;
pub mod isa;
mod kernels;
pub mod lc0;
pub mod nnue;

pub use device::{Device, ParseDeviceError};
pub use lc0::NetError;
