//! What a file's header says about its net, after the repairs that older writers make necessary.

use super::error::{NetError, Result};
use super::input::InputFormat;
use super::policy::PolicyFormat;
use super::proto::{Net, NetworkFormat, Version, Weights};
use super::tensor::LINEAR16;
use crate::kernels::activation::Activation;

/// The codes for a net's body.
pub mod body {
    pub const OLD_CLASSICAL: u32 = 1;
    pub const OLD_SE: u32 = 2;
    pub const CLASSICAL: u32 = 3;
    pub const SE: u32 = 4;
    pub const ONNX: u32 = 5;
    pub const ATTENTION: u32 = 6;
    pub const MULTIHEAD: u32 = 7;
    pub const OLD_MULTIHEAD: u32 = 134;
}

/// The newest Lc0 whose format is known here. A later one may add layers that would be ignored.
const NEWEST_LC0: (u32, u32) = (0, 33);
/// Some nets carry this signature in place of a version.
const ANY_LC0: (u32, u32, u32) = (97, 98, 99);

/// How to read a net's weights.
#[derive(Clone, Copy)]
pub struct Header {
    pub input: InputFormat,
    pub policy: PolicyFormat,
    pub attention_body: bool,
    /// Whether the squares' position codes are computed from the pieces.
    pub dense_embedding: bool,
    pub wdl: bool,
    pub moves_left: bool,
    pub activation: Activation,
    pub smolgen_activation: Activation,
    pub ffn_activation: Activation,
}

fn unsupported<T>(what: &str, code: u32) -> Result<T> {
    Err(NetError::Unsupported(format!("{what} {code}")))
}

/// Picks the meaning of a code from a list that starts at `first`.
fn choose<T: Copy>(what: &str, code: u32, first: u32, meanings: &[T]) -> Result<T> {
    let meaning = meanings.get(code.wrapping_sub(first) as usize);
    meaning.map_or_else(|| unsupported(what, code), |&meaning| Ok(meaning))
}

/// Splits a file into its header and its weights.
pub fn interpret(net: Net) -> Result<(Header, Weights)> {
    let mut format = net.format.network.unwrap_or(NetworkFormat {
        input: 1,
        body: body::OLD_CLASSICAL,
        ..NetworkFormat::default()
    });
    if format.body == body::ONNX || net.onnx.is_some() && net.weights.is_none() {
        return Err(NetError::Unsupported(
            "it holds only an ONNX model".to_owned(),
        ));
    }
    let Version {
        major,
        minor,
        patch,
    } = net.oldest_lc0;
    if (major, minor) > NEWEST_LC0 && (major, minor, patch) != ANY_LC0 {
        return Err(NetError::Unsupported(format!(
            "it needs Lc0 {major}.{minor}.{patch}"
        )));
    }
    if net.format.encoding > LINEAR16 {
        return unsupported("weights encoding", net.format.encoding);
    }
    let weights = net
        .weights
        .ok_or_else(|| NetError::Corrupt("it has no weights".to_owned()))?;

    let attention_body = match format.body {
        body::OLD_CLASSICAL | body::OLD_SE => {
            (format.policy, format.value) = (1, 1);
            false
        }
        body::CLASSICAL => false,
        body::SE => !weights.encoders.is_empty(),
        body::ATTENTION | body::MULTIHEAD | body::OLD_MULTIHEAD => true,
        other => return unsupported("body structure", other),
    };
    let unflagged_smolgen = format.body == body::SE && !weights.smolgen_weights.is_empty();
    let unflagged_dense = matches!(format.body, body::SE | body::ATTENTION)
        && weights.policy_heads.is_some()
        && weights.value_heads.is_some();

    use Activation::{Identity, Mish, Relu, Selu, Sigmoid, SquaredRelu, Swish, Tanh};
    let activation = choose("default activation", format.activation, 0, &[Relu, Mish])?;
    let named = [
        activation,
        Mish,
        Relu,
        Identity,
        Tanh,
        Sigmoid,
        Selu,
        Swish,
        SquaredRelu,
    ];
    let [smolgen_activation, ffn_activation] = if unflagged_smolgen {
        [Swish, SquaredRelu]
    } else {
        [
            choose("smolgen activation", format.smolgen_activation, 0, &named)?,
            choose("feed-forward activation", format.ffn_activation, 0, &named)?,
        ]
    };
    let policies = [
        PolicyFormat::Dense,
        PolicyFormat::Convolution,
        PolicyFormat::Attention,
    ];
    let header = Header {
        input: InputFormat::from_code(format.input)
            .map_or_else(|| unsupported("input format", format.input), Ok)?,
        policy: choose("policy format", format.policy, 1, &policies)?,
        attention_body,
        dense_embedding: choose("embedding", format.embedding, 0, &[false, false, true])?
            || unflagged_dense,
        wdl: choose("value format", format.value, 1, &[false, true])?,
        moves_left: choose("moves-left format", format.moves_left, 0, &[false, true])?,
        activation,
        smolgen_activation,
        ffn_activation,
    };
    Ok((header, weights))
}
