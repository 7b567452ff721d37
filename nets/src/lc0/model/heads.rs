//! The policy, value and moves-left heads. Of several, the `vanilla` and `winner` heads are used.

use super::transformer::{FINE_EPSILON, Stack};
use super::{Builder, Layer, LayerKind, Policy, Value};
use crate::kernels::SQUARES;
use crate::kernels::activation::Activation::{self, Identity, Relu, Selu};
use crate::lc0::error::{NetError, Result};
use crate::lc0::policy::{MOVE_PLANES, PROMOTIONS, PolicyFormat};
use crate::lc0::proto::{PolicyHead, ValueHead, Weights};

const POLICY: &str = "policy head";

/// The policy head's tensors, wherever the file keeps them. Cloning a tensor copies no data.
fn policy_tensors(weights: &Weights) -> PolicyHead {
    let mut head = match &weights.policy_heads {
        Some(heads) => heads.vanilla.clone(),
        None => PolicyHead {
            query_weights: weights.policy_query_weights.clone(),
            query_bias: weights.policy_query_bias.clone(),
            key_weights: weights.policy_key_weights.clone(),
            key_bias: weights.policy_key_bias.clone(),
            promotion_weights: weights.policy_promotion_weights.clone(),
            encoders: weights.policy_encoders.clone(),
            heads: weights.policy_encoder_heads,
            hidden: weights.policy_hidden.clone(),
            convolution: weights.policy_convolution.clone(),
            ..PolicyHead::default()
        },
    };
    let shared = weights
        .policy_heads
        .iter()
        .map(|heads| (&heads.dense_weights, &heads.dense_bias));
    for (weights, bias) in shared.chain([(&weights.policy_weights, &weights.policy_bias)]) {
        if head.dense_weights.is_empty() {
            (head.dense_weights, head.dense_bias) = (weights.clone(), bias.clone());
        }
    }
    head
}

impl Builder<'_> {
    pub fn policy_head(&mut self, body: Value) -> Result<Policy> {
        let (head, format) = (policy_tensors(self.weights), self.header.policy);
        let activation = self.header.activation;
        let (input, layer) = match format {
            PolicyFormat::Attention => self.attention_policy(body, &head)?,
            _ if self.header.attention_body => {
                let cause = "an attention body without an attention policy";
                return Err(NetError::Unsupported(cause.to_owned()));
            }
            PolicyFormat::Dense => {
                let layer = Layer::filters(&head.convolution, body.columns, 1, POLICY)?;
                let hidden = self.apply(body, layer, activation).with_rows(1);
                let last = Layer::dense(
                    &head.dense_weights,
                    &head.dense_bias,
                    hidden.columns,
                    POLICY,
                )?;
                (
                    hidden,
                    last.giving(format.slots(), POLICY)?
                        .transposed_rows(SQUARES),
                )
            }
            PolicyFormat::Convolution => {
                let layer = Layer::filters(&head.hidden, body.columns, 9, POLICY)?;
                let hidden = self.apply(body, layer, activation);
                let last = Layer::filters(&head.convolution, hidden.columns, 9, POLICY)?;
                (hidden, last.giving(MOVE_PLANES, POLICY)?)
            }
        };
        let layer = self.store(layer.used_as(LayerKind::Plain));
        Ok(Policy {
            format,
            input,
            layer,
        })
    }

    fn attention_policy(&mut self, body: Value, head: &PolicyHead) -> Result<(Value, Layer)> {
        let (first_activation, activation) = if self.header.attention_body {
            (self.header.activation, self.header.ffn_activation)
        } else {
            (Selu, Selu)
        };
        let layer = Layer::dense(&head.dense_weights, &head.dense_bias, body.columns, POLICY)?;
        let board = self.apply(body, layer, first_activation);
        let stack = Stack {
            heads: head.heads as usize,
            alpha: 1.0,
            epsilon: FINE_EPSILON,
            activation,
        };
        let board = self.encoders(board, &head.encoders, stack)?;

        let queries = Layer::dense(&head.query_weights, &head.query_bias, board.columns, POLICY)?;
        let keys = Layer::dense(&head.key_weights, &head.key_bias, board.columns, POLICY)?;
        let depth = queries.outputs();
        let both = queries
            .scaled((depth as f32).sqrt().recip())
            .beside(keys.giving(depth, POLICY)?);

        // The file has a row for each piece and then one that is added to them all.
        let offsets = head
            .promotion_weights
            .exactly((PROMOTIONS + 1) * depth, POLICY)?;
        let (pieces, common) = offsets.split_at(PROMOTIONS * depth);
        let mut weights = vec![0.0; depth];
        weights.extend(
            pieces
                .iter()
                .zip(common.iter().cycle())
                .map(|(own, common)| own + common),
        );
        let promotions = Layer {
            kind: LayerKind::Plain,
            weights,
            bias: vec![0.0; PROMOTIONS + 1],
        };
        Ok((self.apply(board, both, Identity), promotions))
    }

    pub fn value_head(&mut self, body: Value) -> Result<Value> {
        let weights = self.weights;
        let head = match &weights.value_heads {
            Some(heads) => heads.winner.clone(),
            None => ValueHead {
                convolution: weights.value_convolution.clone(),
                embedding_weights: weights.value_embedding_weights.clone(),
                embedding_bias: weights.value_embedding_bias.clone(),
                hidden_weights: weights.value_hidden_weights.clone(),
                hidden_bias: weights.value_hidden_bias.clone(),
                output_weights: weights.value_output_weights.clone(),
                output_bias: weights.value_output_bias.clone(),
            },
        };
        let outputs = if self.header.wdl { 3 } else { 1 };
        self.summary_head(body, &head, (outputs, Identity), "value head")
    }

    pub fn moves_left_head(&mut self, body: Value) -> Result<Value> {
        let weights = self.weights;
        let head = ValueHead {
            convolution: weights.moves_convolution.clone(),
            embedding_weights: weights.moves_embedding_weights.clone(),
            embedding_bias: weights.moves_embedding_bias.clone(),
            hidden_weights: weights.moves_hidden_weights.clone(),
            hidden_bias: weights.moves_hidden_bias.clone(),
            output_weights: weights.moves_output_weights.clone(),
            output_bias: weights.moves_output_bias.clone(),
        };
        self.summary_head(body, &head, (1, Relu), "moves-left head")
    }

    /// Narrows each square, then maps the whole board to a few numbers.
    fn summary_head(
        &mut self,
        body: Value,
        head: &ValueHead,
        (outputs, last_activation): (usize, Activation),
        name: &str,
    ) -> Result<Value> {
        let (activation, attention_body) = (self.header.activation, self.header.attention_body);
        let narrowing = if attention_body {
            Layer::dense(
                &head.embedding_weights,
                &head.embedding_bias,
                body.columns,
                name,
            )?
        } else {
            Layer::filters(&head.convolution, body.columns, 1, name)?
        };
        let board = self.apply(body, narrowing, activation).with_rows(1);
        let mut layer = Layer::dense(&head.hidden_weights, &head.hidden_bias, board.columns, name)?;
        if !attention_body {
            layer = layer.transposed_rows(SQUARES);
        }
        let hidden = self.apply(board, layer, activation);
        let last = Layer::dense(
            &head.output_weights,
            &head.output_bias,
            hidden.columns,
            name,
        )?;
        Ok(self.apply(hidden, last.giving(outputs, name)?, last_activation))
    }
}
