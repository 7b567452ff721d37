//! The attention body: an embedding of each square, then encoder layers.

use engine_core::Square;

use super::layer::transpose;
use super::{Builder, Layer, LayerKind, Operation, Value};
use crate::kernels::SQUARES;
use crate::kernels::activation::Activation::{self, Identity};
use crate::lc0::error::{NetError, Result, require};
use crate::lc0::input::{PIECE_PLANES, PLANES};
use crate::lc0::policy::reach;
use crate::lc0::proto::{Attention, Encoder, Smolgen, Tensor, TwoLayers};

/// For layer norms in smolgen, and in all of a body with the dense embedding.
const COARSE_EPSILON: f32 = 1e-3;
pub const FINE_EPSILON: f32 = 1e-6;

/// What a stack of encoder layers has in common.
#[derive(Clone, Copy)]
pub struct Stack {
    pub heads: usize,
    /// Scales each sublayer's output before it joins the input.
    pub alpha: f32,
    pub epsilon: f32,
    pub activation: Activation,
}

impl Builder<'_> {
    pub fn transformer(&mut self) -> Result<Value> {
        let weights = self.weights;
        if !weights.residuals.is_empty() {
            return Err(NetError::Unsupported(
                "residual blocks under an attention body".to_owned(),
            ));
        }
        require!(
            !weights.encoders.is_empty(),
            "an attention body has no encoder layers"
        );
        let dense = self.header.dense_embedding;
        let stack = Stack {
            heads: weights.heads as usize,
            alpha: (2.0 * weights.encoders.len() as f32).powf(-0.25),
            epsilon: if dense { COARSE_EPSILON } else { FINE_EPSILON },
            activation: self.header.ffn_activation,
        };
        let mut board = if dense {
            self.dense_embedding()?
        } else {
            self.fixed_embedding()?
        };
        if !weights.gate_scales.is_empty() {
            let mut gate = Layer::elementwise(
                &weights.gate_scales,
                &weights.gate_shifts,
                board.size(),
                "input gate",
            )?;
            transpose(&mut gate.weights, SQUARES);
            transpose(&mut gate.bias, SQUARES);
            board = self.gate(board, gate, Identity);
        }
        if dense {
            let sum = self.feed_forward(board, &weights.embedding_feed_forward, stack)?;
            board = self.norm(
                sum,
                &weights.feed_forward_scales,
                &weights.feed_forward_shifts,
                stack.epsilon,
            )?;
        }
        self.encoders(board, &weights.encoders, stack)
    }

    /// Embeds the planes, and returns the layer that embeds the position code beside them.
    fn embed_planes(&mut self, code_length: usize) -> Result<(Value, Layer)> {
        let (weights, bias) = (
            &self.weights.embedding_weights,
            &self.weights.embedding_bias,
        );
        let layer = Layer::dense(weights, bias, PLANES + code_length, "input embedding")?;
        let (of_planes, of_code) = layer.split_inputs(PLANES);
        let planes = self.planes(PLANES);
        Ok((self.apply(planes, of_planes, Identity), of_code))
    }

    /// A square's code is -1 for itself and 1 for each square in reach, so it embeds as a constant.
    fn fixed_embedding(&mut self) -> Result<Value> {
        let (board, of_code) = self.embed_planes(SQUARES)?;
        let mut shifts = Vec::with_capacity(board.size());
        for square in Square::ALL {
            shifts.extend(of_code.weights.chunks(SQUARES).map(|row| {
                let in_reach = reach(square).into_iter().map(|other| row[other.to_usize()]);
                in_reach.sum::<f32>() - row[square.to_usize()]
            }));
        }
        let layer = Layer {
            kind: LayerKind::Plain,
            weights: vec![1.0; shifts.len()],
            bias: shifts,
        };
        Ok(self.gate(board, layer, self.header.activation))
    }

    /// The squares' codes are one dense layer over all the pieces.
    fn dense_embedding(&mut self) -> Result<Value> {
        let (weights, name) = (self.weights, "position embedding");
        let pieces = self.planes(PIECE_PLANES).with_rows(1);
        let layer = Layer::dense(
            &weights.code_weights,
            &weights.code_bias,
            pieces.columns,
            name,
        )?;
        require!(
            layer.outputs().is_multiple_of(SQUARES),
            "the {name} does not divide among the squares"
        );
        let code = self.apply(pieces, layer, Identity).with_rows(SQUARES);
        let (board, of_code) = self.embed_planes(code.columns)?;
        let board = self.apply_onto(code, of_code, Some(board), self.header.activation);
        self.norm(
            board,
            &weights.embedding_scales,
            &weights.embedding_shifts,
            COARSE_EPSILON,
        )
    }

    pub fn encoders(
        &mut self,
        mut board: Value,
        encoders: &[Encoder],
        stack: Stack,
    ) -> Result<Value> {
        for encoder in encoders {
            let sum = self.attention(board, &encoder.attention, stack)?;
            board = self.norm(
                sum,
                &encoder.first_scales,
                &encoder.first_shifts,
                stack.epsilon,
            )?;
            let sum = self.feed_forward(board, &encoder.feed_forward, stack)?;
            board = self.norm(
                sum,
                &encoder.second_scales,
                &encoder.second_shifts,
                stack.epsilon,
            )?;
        }
        Ok(board)
    }

    fn attention(&mut self, board: Value, source: &Attention, stack: Stack) -> Result<Value> {
        if source
            .relative_queries
            .or(source.relative_keys)
            .or(source.relative_values)
            .is_some()
        {
            return Err(NetError::Unsupported(
                "relative position encodings".to_owned(),
            ));
        }
        let (name, heads) = ("attention layer", stack.heads);
        let project = |weights, bias| Layer::dense(weights, bias, board.columns, name);
        let queries = project(&source.query_weights, &source.query_bias)?;
        let width = queries.outputs();
        require!(
            width.is_multiple_of(heads),
            "an {name} of width {width} has {heads} heads"
        );
        let layer = queries
            .scaled(((width / heads) as f32).sqrt().recip())
            .beside(project(&source.key_weights, &source.key_bias)?.giving(width, name)?)
            .beside(project(&source.value_weights, &source.value_bias)?.giving(width, name)?);
        let bias = source
            .smolgen
            .as_ref()
            .map(|unit| self.smolgen(board, unit, heads))
            .transpose()?;
        let input = self.apply(board, layer, Identity);
        let mixed = self.push(
            Operation::Attend { input, heads, bias },
            (SQUARES, width),
            Identity,
        );
        let output = Layer::dense(&source.output_weights, &source.output_bias, width, name)?;
        let output = output.giving(board.columns, name)?.scaled(stack.alpha);
        Ok(self.apply_onto(mixed, output, Some(board), Identity))
    }

    fn smolgen(&mut self, board: Value, unit: &Smolgen, heads: usize) -> Result<Value> {
        let (name, activation, no_bias) = (
            "smolgen unit",
            self.header.smolgen_activation,
            Tensor::default(),
        );
        let layer = Layer::dense(&unit.compression, &no_bias, board.columns, name)?;
        let mut state = self.apply(board, layer, Identity).with_rows(1);
        for (weights, bias, scales, shifts) in [
            (
                &unit.first_weights,
                &unit.first_bias,
                &unit.first_scales,
                &unit.first_shifts,
            ),
            (
                &unit.second_weights,
                &unit.second_bias,
                &unit.second_scales,
                &unit.second_shifts,
            ),
        ] {
            state = self.apply(
                state,
                Layer::dense(weights, bias, state.columns, name)?,
                activation,
            );
            state = self.norm(state, scales, shifts, COARSE_EPSILON)?;
        }
        require!(
            state.columns.is_multiple_of(heads),
            "a {name} does not divide among {heads} heads"
        );
        let input = state.with_rows(heads);
        let layer = match self.shared_smolgen {
            Some(layer) => layer,
            None => {
                let layer =
                    Layer::dense(&self.weights.smolgen_weights, &no_bias, input.columns, name)?;
                self.store(layer.giving(SQUARES * SQUARES, name)?)
            }
        };
        self.shared_smolgen = Some(layer);
        require!(
            self.layers[layer].inputs() == input.columns,
            "the smolgen units differ in size"
        );
        let operation = Operation::Dense {
            input,
            layer,
            skip: None,
        };
        Ok(self.push(operation, (heads, SQUARES * SQUARES), Identity))
    }

    fn feed_forward(&mut self, board: Value, source: &TwoLayers, stack: Stack) -> Result<Value> {
        let name = "feed-forward layer";
        let first = Layer::dense(
            &source.first_weights,
            &source.first_bias,
            board.columns,
            name,
        )?;
        let hidden = self.apply(board, first, stack.activation);
        let second = Layer::dense(
            &source.second_weights,
            &source.second_bias,
            hidden.columns,
            name,
        )?;
        let second = second.giving(board.columns, name)?.scaled(stack.alpha);
        Ok(self.apply_onto(hidden, second, Some(board), Identity))
    }

    fn norm(
        &mut self,
        input: Value,
        scales: &Tensor,
        shifts: &Tensor,
        epsilon: f32,
    ) -> Result<Value> {
        let layer = Layer::elementwise(scales, shifts, input.columns, "layer norm")?;
        Ok(self.normalize(input, layer, epsilon))
    }
}
