//! Counts a file's layers without allocating: two bytes of it can decode to a kilobyte of struct.

use prost::bytes::Bytes;
use prost::{DecodeError, Message};

use super::error::NetError;

/// The most residual blocks and encoder layers in a net.
pub const MAX_LAYERS: usize = 256;

#[derive(Clone, PartialEq, Message)]
struct Net {
    #[prost(message, required, tag = "10")]
    weights: Weights,
}

#[derive(Clone, PartialEq, Message)]
struct Weights {
    #[prost(message, repeated, tag = "2")]
    residuals: Vec<()>,
    #[prost(message, repeated, tag = "21")]
    policy_encoders: Vec<()>,
    #[prost(message, repeated, tag = "27")]
    encoders: Vec<()>,
    #[prost(message, required, tag = "45")]
    policy_heads: PolicyHeads,
}

#[derive(Clone, PartialEq, Message)]
struct PolicyHeads {
    #[prost(message, required, tag = "3")]
    vanilla: PolicyHead,
}

#[derive(Clone, PartialEq, Message)]
struct PolicyHead {
    #[prost(message, repeated, tag = "8")]
    encoders: Vec<()>,
}

/// The residual blocks and encoder layers in a protobuf file.
pub fn count_layers(content: Bytes) -> Result<usize, DecodeError> {
    let weights = Net::decode(content)?.weights;
    Ok(weights.residuals.len()
        + weights.encoders.len()
        + weights.policy_encoders.len()
        + weights.policy_heads.vanilla.encoders.len())
}

/// Refuses a net that is deeper than [`MAX_LAYERS`].
pub fn check_layers(layers: usize) -> Result<(), NetError> {
    if layers > MAX_LAYERS {
        return Err(NetError::TooLarge(format!(
            "it has more than {MAX_LAYERS} layers"
        )));
    }
    Ok(())
}
