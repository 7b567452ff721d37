//! The parts of Lc0's protobuf format that evaluation needs. A missing tensor reads as empty.

use prost::Message;
use prost::bytes::Bytes;

/// How every file starts: the first field, holding the magic number.
pub const MAGIC: [u8; 5] = [0x0d, 0xc0, 0x01, 0, 0];

/// A whole file.
#[derive(Clone, PartialEq, Message)]
pub struct Net {
    #[prost(message, required, tag = "3")]
    pub oldest_lc0: Version,
    #[prost(message, required, tag = "4")]
    pub format: Format,
    #[prost(message, optional, tag = "10")]
    pub weights: Option<Weights>,
    #[prost(message, optional, tag = "11")]
    pub onnx: Option<()>,
}

/// A release of Lc0.
#[derive(Clone, PartialEq, Message)]
pub struct Version {
    #[prost(uint32, tag = "1")]
    pub major: u32,
    #[prost(uint32, tag = "2")]
    pub minor: u32,
    #[prost(uint32, tag = "3")]
    pub patch: u32,
}

/// How the weights are stored and used.
#[derive(Clone, PartialEq, Message)]
pub struct Format {
    #[prost(uint32, tag = "1")]
    pub encoding: u32,
    #[prost(message, optional, tag = "2")]
    pub network: Option<NetworkFormat>,
}

/// The codes that `header` interprets.
#[derive(Clone, PartialEq, Message)]
pub struct NetworkFormat {
    #[prost(uint32, tag = "1")]
    pub input: u32,
    #[prost(uint32, tag = "3")]
    pub body: u32,
    #[prost(uint32, tag = "4")]
    pub policy: u32,
    #[prost(uint32, tag = "5")]
    pub value: u32,
    #[prost(uint32, tag = "6")]
    pub moves_left: u32,
    #[prost(uint32, tag = "7")]
    pub activation: u32,
    #[prost(uint32, tag = "8")]
    pub smolgen_activation: u32,
    #[prost(uint32, tag = "9")]
    pub ffn_activation: u32,
    #[prost(uint32, tag = "10")]
    pub embedding: u32,
}

/// Numbers with no shape.
#[derive(Clone, PartialEq, Message)]
pub struct Tensor {
    #[prost(float, tag = "1")]
    pub lowest: f32,
    #[prost(float, tag = "2")]
    pub highest: f32,
    #[prost(bytes = "bytes", tag = "3")]
    pub data: Bytes,
    #[prost(uint32, tag = "4")]
    pub encoding: u32,
}

/// Filters as `[output][input][rank][file]`, with an optional batch norm.
#[derive(Clone, PartialEq, Message)]
pub struct Convolution {
    #[prost(message, required, tag = "1")]
    pub weights: Tensor,
    #[prost(message, required, tag = "2")]
    pub bias: Tensor,
    #[prost(message, required, tag = "3")]
    pub means: Tensor,
    #[prost(message, required, tag = "4")]
    pub variances: Tensor,
    #[prost(message, required, tag = "5")]
    pub scales: Tensor,
    #[prost(message, required, tag = "6")]
    pub shifts: Tensor,
}

/// Two dense layers: a squeeze-and-excitation unit or a feed-forward block.
#[derive(Clone, PartialEq, Message)]
pub struct TwoLayers {
    #[prost(message, required, tag = "1")]
    pub first_weights: Tensor,
    #[prost(message, required, tag = "2")]
    pub first_bias: Tensor,
    #[prost(message, required, tag = "3")]
    pub second_weights: Tensor,
    #[prost(message, required, tag = "4")]
    pub second_bias: Tensor,
}

/// A block of a ResNet.
#[derive(Clone, PartialEq, Message)]
pub struct Residual {
    #[prost(message, required, tag = "1")]
    pub first: Convolution,
    #[prost(message, required, tag = "2")]
    pub second: Convolution,
    #[prost(message, optional, tag = "3")]
    pub excitation: Option<TwoLayers>,
}

/// Makes a bias for the attention scores from the whole board.
#[derive(Clone, PartialEq, Message)]
pub struct Smolgen {
    #[prost(message, required, tag = "1")]
    pub compression: Tensor,
    #[prost(message, required, tag = "2")]
    pub first_weights: Tensor,
    #[prost(message, required, tag = "3")]
    pub first_bias: Tensor,
    #[prost(message, required, tag = "4")]
    pub first_scales: Tensor,
    #[prost(message, required, tag = "5")]
    pub first_shifts: Tensor,
    #[prost(message, required, tag = "6")]
    pub second_weights: Tensor,
    #[prost(message, required, tag = "7")]
    pub second_bias: Tensor,
    #[prost(message, required, tag = "8")]
    pub second_scales: Tensor,
    #[prost(message, required, tag = "9")]
    pub second_shifts: Tensor,
}

/// Multi-head self-attention.
#[derive(Clone, PartialEq, Message)]
pub struct Attention {
    #[prost(message, required, tag = "1")]
    pub query_weights: Tensor,
    #[prost(message, required, tag = "2")]
    pub query_bias: Tensor,
    #[prost(message, required, tag = "3")]
    pub key_weights: Tensor,
    #[prost(message, required, tag = "4")]
    pub key_bias: Tensor,
    #[prost(message, required, tag = "5")]
    pub value_weights: Tensor,
    #[prost(message, required, tag = "6")]
    pub value_bias: Tensor,
    #[prost(message, required, tag = "7")]
    pub output_weights: Tensor,
    #[prost(message, required, tag = "8")]
    pub output_bias: Tensor,
    #[prost(message, optional, tag = "9")]
    pub smolgen: Option<Smolgen>,
    #[prost(message, optional, tag = "10")]
    pub relative_queries: Option<()>,
    #[prost(message, optional, tag = "11")]
    pub relative_keys: Option<()>,
    #[prost(message, optional, tag = "12")]
    pub relative_values: Option<()>,
}

/// A layer of a transformer.
#[derive(Clone, PartialEq, Message)]
pub struct Encoder {
    #[prost(message, required, tag = "1")]
    pub attention: Attention,
    #[prost(message, required, tag = "2")]
    pub first_scales: Tensor,
    #[prost(message, required, tag = "3")]
    pub first_shifts: Tensor,
    #[prost(message, required, tag = "4")]
    pub feed_forward: TwoLayers,
    #[prost(message, required, tag = "5")]
    pub second_scales: Tensor,
    #[prost(message, required, tag = "6")]
    pub second_shifts: Tensor,
}

/// A policy head of any kind.
#[derive(Clone, PartialEq, Message)]
pub struct PolicyHead {
    #[prost(message, required, tag = "1")]
    pub dense_weights: Tensor,
    #[prost(message, required, tag = "2")]
    pub dense_bias: Tensor,
    #[prost(message, required, tag = "3")]
    pub query_weights: Tensor,
    #[prost(message, required, tag = "4")]
    pub query_bias: Tensor,
    #[prost(message, required, tag = "5")]
    pub key_weights: Tensor,
    #[prost(message, required, tag = "6")]
    pub key_bias: Tensor,
    #[prost(message, required, tag = "7")]
    pub promotion_weights: Tensor,
    #[prost(message, repeated, tag = "8")]
    pub encoders: Vec<Encoder>,
    #[prost(uint32, tag = "9")]
    pub heads: u32,
    #[prost(message, required, tag = "10")]
    pub hidden: Convolution,
    #[prost(message, required, tag = "11")]
    pub convolution: Convolution,
}

/// Several policy heads, which may share their first layer.
#[derive(Clone, PartialEq, Message)]
pub struct PolicyHeads {
    #[prost(message, required, tag = "1")]
    pub dense_weights: Tensor,
    #[prost(message, required, tag = "2")]
    pub dense_bias: Tensor,
    #[prost(message, required, tag = "3")]
    pub vanilla: PolicyHead,
}

/// A value or moves-left head.
#[derive(Clone, PartialEq, Message)]
pub struct ValueHead {
    #[prost(message, required, tag = "1")]
    pub embedding_weights: Tensor,
    #[prost(message, required, tag = "2")]
    pub embedding_bias: Tensor,
    #[prost(message, required, tag = "3")]
    pub hidden_weights: Tensor,
    #[prost(message, required, tag = "4")]
    pub hidden_bias: Tensor,
    #[prost(message, required, tag = "5")]
    pub output_weights: Tensor,
    #[prost(message, required, tag = "6")]
    pub output_bias: Tensor,
    #[prost(message, required, tag = "11")]
    pub convolution: Convolution,
}

/// Several value heads.
#[derive(Clone, PartialEq, Message)]
pub struct ValueHeads {
    #[prost(message, required, tag = "1")]
    pub winner: ValueHead,
}

/// Every layer. A net with one head of each kind keeps their tensors here.
#[derive(Clone, PartialEq, Message)]
pub struct Weights {
    #[prost(message, required, tag = "1")]
    pub stem: Convolution,
    #[prost(message, repeated, tag = "2")]
    pub residuals: Vec<Residual>,
    #[prost(message, required, tag = "37")]
    pub code_weights: Tensor,
    #[prost(message, required, tag = "38")]
    pub code_bias: Tensor,
    #[prost(message, required, tag = "25")]
    pub embedding_weights: Tensor,
    #[prost(message, required, tag = "26")]
    pub embedding_bias: Tensor,
    #[prost(message, required, tag = "39")]
    pub embedding_scales: Tensor,
    #[prost(message, required, tag = "40")]
    pub embedding_shifts: Tensor,
    #[prost(message, required, tag = "33")]
    pub gate_scales: Tensor,
    #[prost(message, required, tag = "34")]
    pub gate_shifts: Tensor,
    #[prost(message, required, tag = "41")]
    pub embedding_feed_forward: TwoLayers,
    #[prost(message, required, tag = "42")]
    pub feed_forward_scales: Tensor,
    #[prost(message, required, tag = "43")]
    pub feed_forward_shifts: Tensor,
    #[prost(message, repeated, tag = "27")]
    pub encoders: Vec<Encoder>,
    #[prost(uint32, tag = "28")]
    pub heads: u32,
    #[prost(message, required, tag = "35")]
    pub smolgen_weights: Tensor,
    #[prost(message, optional, tag = "45")]
    pub policy_heads: Option<PolicyHeads>,
    #[prost(message, required, tag = "11")]
    pub policy_hidden: Convolution,
    #[prost(message, required, tag = "3")]
    pub policy_convolution: Convolution,
    #[prost(message, required, tag = "4")]
    pub policy_weights: Tensor,
    #[prost(message, required, tag = "5")]
    pub policy_bias: Tensor,
    #[prost(message, required, tag = "17")]
    pub policy_query_weights: Tensor,
    #[prost(message, required, tag = "18")]
    pub policy_query_bias: Tensor,
    #[prost(message, required, tag = "19")]
    pub policy_key_weights: Tensor,
    #[prost(message, required, tag = "20")]
    pub policy_key_bias: Tensor,
    #[prost(message, required, tag = "22")]
    pub policy_promotion_weights: Tensor,
    #[prost(message, repeated, tag = "21")]
    pub policy_encoders: Vec<Encoder>,
    #[prost(uint32, tag = "24")]
    pub policy_encoder_heads: u32,
    #[prost(message, optional, tag = "44")]
    pub value_heads: Option<ValueHeads>,
    #[prost(message, required, tag = "6")]
    pub value_convolution: Convolution,
    #[prost(message, required, tag = "29")]
    pub value_embedding_weights: Tensor,
    #[prost(message, required, tag = "30")]
    pub value_embedding_bias: Tensor,
    #[prost(message, required, tag = "7")]
    pub value_hidden_weights: Tensor,
    #[prost(message, required, tag = "8")]
    pub value_hidden_bias: Tensor,
    #[prost(message, required, tag = "9")]
    pub value_output_weights: Tensor,
    #[prost(message, required, tag = "10")]
    pub value_output_bias: Tensor,
    #[prost(message, required, tag = "12")]
    pub moves_convolution: Convolution,
    #[prost(message, required, tag = "31")]
    pub moves_embedding_weights: Tensor,
    #[prost(message, required, tag = "32")]
    pub moves_embedding_bias: Tensor,
    #[prost(message, required, tag = "13")]
    pub moves_hidden_weights: Tensor,
    #[prost(message, required, tag = "14")]
    pub moves_hidden_bias: Tensor,
    #[prost(message, required, tag = "15")]
    pub moves_output_weights: Tensor,
    #[prost(message, required, tag = "16")]
    pub moves_output_bias: Tensor,
}
