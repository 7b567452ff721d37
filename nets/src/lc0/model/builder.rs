//! Appends steps to a model.

use super::{Layer, LayerKind, Operation, Step, Value};
use crate::kernels::SQUARES;
use crate::kernels::activation::Activation;
use crate::lc0::error::{NetError, Result};
use crate::lc0::header::Header;
use crate::lc0::proto::Weights;

/// The most floats in one step's result for one position. Lc0's BT4 needs a fifth of it.
const MAX_VALUE_SIZE: usize = 1 << 20;

pub struct Builder<'a> {
    pub header: Header,
    pub weights: &'a Weights,
    /// The layer that every smolgen unit ends in.
    pub shared_smolgen: Option<usize>,
    pub layers: Vec<Layer>,
    steps: Vec<Step>,
}

impl<'a> Builder<'a> {
    pub fn new(header: Header, weights: &'a Weights) -> Self {
        Self {
            header,
            weights,
            shared_smolgen: None,
            layers: Vec::new(),
            steps: Vec::new(),
        }
    }

    pub fn finish(self) -> Result<(Vec<Step>, Vec<Layer>)> {
        if self
            .steps
            .iter()
            .any(|step| step.output.size() > MAX_VALUE_SIZE)
        {
            let cause = format!("a layer has more than {MAX_VALUE_SIZE} outputs");
            return Err(NetError::TooLarge(cause));
        }
        Ok((self.steps, self.layers))
    }

    pub fn store(&mut self, layer: Layer) -> usize {
        self.layers.push(layer);
        self.layers.len() - 1
    }

    pub fn push(
        &mut self,
        operation: Operation,
        (rows, columns): (usize, usize),
        activation: Activation,
    ) -> Value {
        let output = Value {
            step: self.steps.len(),
            rows,
            columns,
        };
        self.steps.push(Step {
            operation,
            activation,
            output,
        });
        output
    }

    pub fn planes(&mut self, count: usize) -> Value {
        self.push(Operation::Planes, (SQUARES, count), Activation::Identity)
    }

    /// A dense layer or a convolution, and then the activation.
    pub fn apply(&mut self, input: Value, layer: Layer, activation: Activation) -> Value {
        self.apply_onto(input, layer, None, activation)
    }

    /// The same, with `skip` added before the activation.
    pub fn apply_onto(
        &mut self,
        input: Value,
        layer: Layer,
        skip: Option<Value>,
        activation: Activation,
    ) -> Value {
        let (kind, shape) = (layer.kind, (input.rows, layer.outputs()));
        let layer = self.store(layer);
        let operation = match kind {
            LayerKind::Convolution => Operation::Convolution { input, layer, skip },
            _ => Operation::Dense { input, layer, skip },
        };
        self.push(operation, shape, activation)
    }

    pub fn normalize(&mut self, input: Value, layer: Layer, epsilon: f32) -> Value {
        let layer = self.store(layer);
        let operation = Operation::Normalize {
            input,
            layer,
            epsilon,
        };
        self.push(operation, (input.rows, input.columns), Activation::Identity)
    }

    pub fn gate(&mut self, input: Value, layer: Layer, activation: Activation) -> Value {
        let layer = self.store(layer);
        self.push(
            Operation::Gate { input, layer },
            (input.rows, input.columns),
            activation,
        )
    }
}
