//! Nets of any shape with seeded random weights.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use prost::Message;
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::lc0::header::body;
use crate::lc0::input::{PIECE_PLANES, PLANES};
use crate::lc0::policy::{MOVE_PLANES, PolicyFormat};
use crate::lc0::proto::*;

/// The sizes of an attention body.
#[derive(Clone, Copy)]
pub struct Shape {
    pub layers: usize,
    pub width: usize,
    pub heads: usize,
    pub feed_forward: usize,
    /// Smolgen's channels a square, its hidden size and its size for each head.
    pub smolgen: Option<[usize; 3]>,
    /// The length of a computed position code, if there is one.
    pub code: Option<usize>,
}

/// Sizes that fill no vector, so that every kernel meets its ragged edge.
pub const RAGGED: Shape = Shape {
    layers: 2,
    width: 21,
    heads: 3,
    feed_forward: 70,
    smolgen: Some([2, 11, 5]),
    code: Some(3),
};

/// So small that damage to a file is likely to hit its structure.
pub const TINY: Shape = Shape {
    layers: 1,
    width: 3,
    feed_forward: 2,
    smolgen: Some([1, 2, 1]),
    code: Some(1),
    ..RAGGED
};

/// The sizes of Lc0's strongest net.
pub const BT4: Shape = Shape {
    layers: 15,
    width: 1024,
    heads: 32,
    feed_forward: 1536,
    smolgen: Some([32, 256, 256]),
    code: Some(512),
};

pub struct Generator(ChaCha8Rng);

impl Generator {
    pub fn new() -> Self {
        Self(ChaCha8Rng::seed_from_u64(0))
    }

    fn tensor(&mut self, length: usize, lowest: f32, highest: f32) -> Tensor {
        let mut data = vec![0; 2 * length];
        self.0.fill_bytes(&mut data);
        Tensor {
            lowest,
            highest,
            data: data.into(),
            encoding: 0,
        }
    }

    fn matrix(&mut self, inputs: usize, outputs: usize) -> Tensor {
        let limit = (3.0 / inputs as f32).sqrt();
        self.tensor(inputs * outputs, -limit, limit)
    }

    fn shifts(&mut self, length: usize) -> Tensor {
        self.tensor(length, -0.2, 0.3)
    }

    fn scales(&mut self, length: usize) -> Tensor {
        self.tensor(length, 0.6, 1.4)
    }

    fn dense(&mut self, inputs: usize, outputs: usize) -> (Tensor, Tensor) {
        (self.matrix(inputs, outputs), self.shifts(outputs))
    }

    fn norm(&mut self, length: usize) -> (Tensor, Tensor) {
        (self.scales(length), self.shifts(length))
    }

    fn convolution(&mut self, inputs: usize, outputs: usize) -> Convolution {
        let mut new = Convolution::default();
        (new.weights, new.bias) = self.dense(inputs, outputs);
        (new.variances, new.means) = self.norm(outputs);
        new
    }

    fn two_layers(&mut self, inputs: usize, hidden: usize, outputs: usize) -> TwoLayers {
        let mut new = TwoLayers::default();
        (new.first_weights, new.first_bias) = self.dense(inputs, hidden);
        (new.second_weights, new.second_bias) = self.dense(hidden, outputs);
        new
    }

    fn encoder(&mut self, shape: Shape) -> Encoder {
        let (mut new, width) = (Encoder::default(), shape.width);
        let attention = &mut new.attention;
        (attention.query_weights, attention.query_bias) = self.dense(width, width);
        (attention.key_weights, attention.key_bias) = self.dense(width, width);
        (attention.value_weights, attention.value_bias) = self.dense(width, width);
        (attention.output_weights, attention.output_bias) = self.dense(width, width);
        if let Some([channels, hidden, per_head]) = shape.smolgen {
            let unit = attention.smolgen.insert(Smolgen::default());
            unit.compression = self.matrix(width, channels);
            (unit.first_weights, unit.first_bias) = self.dense(64 * channels, hidden);
            (unit.first_scales, unit.first_shifts) = self.norm(hidden);
            (unit.second_weights, unit.second_bias) = self.dense(hidden, shape.heads * per_head);
            (unit.second_scales, unit.second_shifts) = self.norm(shape.heads * per_head);
        }
        (new.first_scales, new.first_shifts) = self.norm(width);
        new.feed_forward = self.two_layers(width, shape.feed_forward, width);
        (new.second_scales, new.second_shifts) = self.norm(width);
        new
    }

    fn attention_policy(&mut self, net: &mut Weights, width: usize) {
        (net.policy_weights, net.policy_bias) = self.dense(width, width);
        (net.policy_query_weights, net.policy_query_bias) = self.dense(width, width);
        (net.policy_key_weights, net.policy_key_bias) = self.dense(width, width);
        net.policy_promotion_weights = self.matrix(width, 4);
    }

    /// Two blocks. With a dense policy it is a classical net with no header, as text files hold.
    pub fn resnet(&mut self, width: usize, policy: PolicyFormat, input: u32) -> Net {
        let classical = policy == PolicyFormat::Dense;
        let mut net = Weights {
            stem: self.convolution(9 * PLANES, width),
            ..Weights::default()
        };
        for _ in 0..2 {
            net.residuals.push(Residual {
                first: self.convolution(9 * width, width),
                second: self.convolution(9 * width, width),
                excitation: (!classical).then(|| self.two_layers(width, 5, 2 * width)),
            });
        }
        match policy {
            PolicyFormat::Dense => {
                net.policy_convolution = self.convolution(width, 1);
                (net.policy_weights, net.policy_bias) = self.dense(64, policy.slots());
            }
            PolicyFormat::Convolution => {
                net.policy_hidden = self.convolution(9 * width, width);
                net.policy_convolution = self.convolution(9 * width, MOVE_PLANES);
            }
            PolicyFormat::Attention => {
                self.attention_policy(&mut net, width);
                net.policy_encoders = vec![self.encoder(Shape {
                    width,
                    smolgen: None,
                    ..RAGGED
                })];
                net.policy_encoder_heads = 1;
            }
        }
        net.value_convolution = self.convolution(width, 3);
        (net.value_hidden_weights, net.value_hidden_bias) = self.dense(64 * 3, 9);
        (net.value_output_weights, net.value_output_bias) =
            self.dense(9, if classical { 1 } else { 3 });
        let attention = u32::from(policy == PolicyFormat::Attention);
        let format = NetworkFormat {
            input,
            body: body::SE,
            policy: 2 + attention,
            value: 2,
            activation: attention,
            ..NetworkFormat::default()
        };
        with_header(net, (!classical).then_some(format))
    }

    pub fn transformer(&mut self, shape: Shape) -> Net {
        let (mut net, width) = (Weights::default(), shape.width);
        (net.embedding_weights, net.embedding_bias) =
            self.dense(PLANES + shape.code.unwrap_or(64), width);
        if let Some(code) = shape.code {
            (net.code_weights, net.code_bias) = self.dense(64 * PIECE_PLANES, 64 * code);
            (net.embedding_scales, net.embedding_shifts) = self.norm(width);
            (net.gate_scales, net.gate_shifts) = self.norm(64 * width);
            net.embedding_feed_forward = self.two_layers(width, shape.feed_forward, width);
            (net.feed_forward_scales, net.feed_forward_shifts) = self.norm(width);
        }
        net.encoders = (0..shape.layers).map(|_| self.encoder(shape)).collect();
        net.heads = shape.heads as u32;
        if let Some([_, _, per_head]) = shape.smolgen {
            net.smolgen_weights = self.matrix(per_head, 64 * 64);
        }
        self.attention_policy(&mut net, width);
        let (planes, hidden) = (width.div_ceil(8), width.min(128));
        (net.value_embedding_weights, net.value_embedding_bias) = self.dense(width, planes);
        (net.value_hidden_weights, net.value_hidden_bias) = self.dense(64 * planes, hidden);
        (net.value_output_weights, net.value_output_bias) = self.dense(hidden, 3);
        (net.moves_embedding_weights, net.moves_embedding_bias) = self.dense(width, 2);
        (net.moves_hidden_weights, net.moves_hidden_bias) = self.dense(64 * 2, hidden);
        (net.moves_output_weights, net.moves_output_bias) =
            (self.matrix(hidden, 1), self.tensor(1, 30.0, 40.0));
        let format = NetworkFormat {
            input: 1,
            body: body::MULTIHEAD,
            policy: 3,
            value: 2,
            moves_left: 1,
            activation: 1,
            smolgen_activation: 7,
            ffn_activation: if shape.code.is_some() { 0 } else { 8 },
            embedding: if shape.code.is_some() { 2 } else { 1 },
        };
        with_header(net, Some(format))
    }
}

fn with_header(weights: Weights, network: Option<NetworkFormat>) -> Net {
    Net {
        format: Format {
            encoding: 1,
            network,
        },
        weights: Some(weights),
        ..Net::default()
    }
}

pub fn protobuf(net: &Net) -> Vec<u8> {
    let mut content = MAGIC.to_vec();
    net.encode(&mut content).unwrap();
    content
}

/// A classical net in Leela's text format.
pub fn text(net: &Net) -> String {
    fn parts(layer: &Convolution) -> [&Tensor; 4] {
        [&layer.weights, &layer.bias, &layer.means, &layer.variances]
    }
    let net = net.weights.as_ref().unwrap();
    let mut tensors = Vec::from(parts(&net.stem));
    tensors.extend(
        net.residuals
            .iter()
            .flat_map(|block| [&block.first, &block.second])
            .flat_map(parts),
    );
    tensors.extend(parts(&net.policy_convolution));
    tensors.extend([&net.policy_weights, &net.policy_bias]);
    tensors.extend(parts(&net.value_convolution));
    tensors.extend([&net.value_hidden_weights, &net.value_hidden_bias]);
    tensors.extend([&net.value_output_weights, &net.value_output_bias]);
    tensors.iter().fold("2\n".to_owned(), |text, tensor| {
        let words: Vec<_> = tensor
            .values("tensor")
            .unwrap()
            .iter()
            .map(f32::to_string)
            .collect();
        text + &words.join(" ") + "\n"
    })
}

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}
