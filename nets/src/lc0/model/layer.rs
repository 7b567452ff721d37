//! A layer's weights, read from a file's tensors and checked against its input.

use crate::lc0::error::{Result, require};
use crate::lc0::proto::{Convolution, Tensor};

const BATCH_NORM_EPSILON: f32 = 1e-5;

/// What a layer is used for, which decides how a back end stores it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LayerKind {
    Dense,
    Convolution,
    Stem,
    /// Used as it is.
    Plain,
}

/// A row of weights and a bias for each output. A filter's row is `[tap][input]`.
#[derive(Clone)]
pub struct Layer {
    pub kind: LayerKind,
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Layer {
    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    /// The length of a row.
    pub fn inputs(&self) -> usize {
        self.weights.len() / self.bias.len()
    }

    /// A dense layer. A missing bias is zero.
    pub(super) fn dense(
        weights: &Tensor,
        bias: &Tensor,
        inputs: usize,
        name: &str,
    ) -> Result<Self> {
        let weights = weights.values(name)?;
        let count = weights.len();
        require!(count > 0, "the {name} is missing");
        require!(
            count.is_multiple_of(inputs),
            "the {name} has {count} weights for {inputs} inputs"
        );
        let bias = bias.exactly_or(count / inputs, 0.0, name)?;
        Ok(Self {
            kind: LayerKind::Dense,
            weights,
            bias,
        })
    }

    /// A convolution of 1 or 9 taps, with its batch norm folded in.
    pub(super) fn filters(
        source: &Convolution,
        inputs: usize,
        taps: usize,
        name: &str,
    ) -> Result<Self> {
        let mut layer = Self::dense(&source.weights, &source.bias, inputs * taps, name)?;
        if taps > 1 {
            layer = layer.transposed_rows(taps).used_as(LayerKind::Convolution);
        }
        if source.means.is_empty() {
            return Ok(layer);
        }
        let outputs = layer.outputs();
        let means = source.means.exactly(outputs, name)?;
        let variances = source.variances.exactly(outputs, name)?;
        let scales = source.scales.exactly_or(outputs, 1.0, name)?;
        let shifts = source.shifts.exactly_or(outputs, 0.0, name)?;
        for (output, row) in layer.weights.chunks_mut(inputs * taps).enumerate() {
            let factor = scales[output] / (variances[output] + BATCH_NORM_EPSILON).sqrt();
            require!(factor.is_finite(), "the {name} has an impossible variance");
            row.iter_mut().for_each(|weight| *weight *= factor);
            layer.bias[output] = (layer.bias[output] - means[output]) * factor + shifts[output];
        }
        Ok(layer)
    }

    /// A scale and a shift for each of `length` elements.
    pub(super) fn elementwise(
        scales: &Tensor,
        shifts: &Tensor,
        length: usize,
        name: &str,
    ) -> Result<Self> {
        Ok(Self {
            kind: LayerKind::Plain,
            weights: scales.exactly(length, name)?,
            bias: shifts.exactly(length, name)?,
        })
    }

    /// Checks the number of outputs.
    pub(super) fn giving(self, outputs: usize, name: &str) -> Result<Self> {
        let found = self.outputs();
        require!(
            found == outputs,
            "the {name} has {found} outputs where {outputs} belong"
        );
        Ok(self)
    }

    pub(super) fn used_as(self, kind: LayerKind) -> Self {
        Self { kind, ..self }
    }

    pub(super) fn scaled(mut self, factor: f32) -> Self {
        self.weights
            .iter_mut()
            .chain(&mut self.bias)
            .for_each(|x| *x *= factor);
        self
    }

    /// One layer with the outputs of two that have the same inputs.
    pub(super) fn beside(mut self, other: Self) -> Self {
        self.weights.extend(other.weights);
        self.bias.extend(other.bias);
        self
    }

    /// Splits the inputs at `first` into two layers whose sum is this one.
    pub(super) fn split_inputs(self, first: usize) -> (Self, Self) {
        let rows = self.weights.chunks(self.inputs());
        let rest = Self {
            kind: self.kind,
            weights: rows
                .clone()
                .flat_map(|row| &row[first..])
                .copied()
                .collect(),
            bias: vec![0.0; self.outputs()],
        };
        let weights = rows.flat_map(|row| &row[..first]).copied().collect();
        (Self { weights, ..self }, rest)
    }

    /// Reorders each row from `[channel][place]` to `[place][channel]`.
    pub(super) fn transposed_rows(mut self, places: usize) -> Self {
        let inputs = self.inputs();
        self.weights
            .chunks_mut(inputs)
            .for_each(|row| transpose(row, places));
        self
    }
}

/// Transposes a matrix that has this many columns.
pub(super) fn transpose(matrix: &mut [f32], columns: usize) {
    let (source, rows) = (matrix.to_vec(), matrix.len() / columns);
    for (row, values) in source.chunks(columns).enumerate() {
        for (column, &value) in values.iter().enumerate() {
            matrix[column * rows + row] = value;
        }
    }
}
