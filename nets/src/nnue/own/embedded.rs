//! The NNUE that is built in.

use std::sync::OnceLock;

use crate::container::ContainerError;
use crate::nnue::Network;

/// The file of the NNUE.
pub static NNUE: &[u8] = include_bytes!("../../../embedded/nnue.safetensors");

/// The default `EvalFile`. Both searches read it, so all callers share one copy.
pub fn nnue() -> Result<Network, ContainerError> {
    static DECODED: OnceLock<Result<Network, String>> = OnceLock::new();
    let decode = || Network::from_bytes(NNUE).map_err(|error| error.to_string());
    (DECODED.get_or_init(decode).clone()).map_err(ContainerError::Corrupt)
}
