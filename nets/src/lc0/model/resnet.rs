//! The convolutional body, with or without squeeze-and-excitation.

use super::{Builder, Layer, LayerKind, Operation, Value};
use crate::kernels::SQUARES;
use crate::kernels::activation::Activation::Identity;
use crate::lc0::error::{Result, require};
use crate::lc0::input::PLANES;
use crate::lc0::proto::{Residual, TwoLayers};

impl Builder<'_> {
    pub fn resnet(&mut self) -> Result<Value> {
        require!(
            self.weights.encoders.is_empty(),
            "a ResNet has encoder layers"
        );
        let stem = Layer::filters(&self.weights.stem, PLANES, 9, "input convolution")?;
        let shape = (SQUARES, stem.outputs());
        let layer = self.store(stem.used_as(LayerKind::Stem));
        let stem = self.push(Operation::Stem { layer }, shape, self.header.activation);
        self.weights
            .residuals
            .iter()
            .try_fold(stem, |input, block| self.residual(input, block))
    }

    fn residual(&mut self, input: Value, block: &Residual) -> Result<Value> {
        let (name, channels, activation) =
            ("residual block", input.columns, self.header.activation);
        let filters = |source| Layer::filters(source, channels, 9, name)?.giving(channels, name);
        let hidden = self.apply(input, filters(&block.first)?, activation);
        let second = filters(&block.second)?;
        let Some(unit) = &block.excitation else {
            return Ok(self.apply_onto(hidden, second, Some(input), activation));
        };
        let raw = self.apply(hidden, second, Identity);
        let gates = self.squeeze(raw, unit)?;
        let operation = Operation::Excite {
            input: raw,
            gates,
            skip: input,
        };
        Ok(self.push(operation, (SQUARES, channels), activation))
    }

    fn squeeze(&mut self, input: Value, unit: &TwoLayers) -> Result<Value> {
        let name = "squeeze-and-excitation unit";
        let mean = self.push(Operation::Mean { input }, (1, input.columns), Identity);
        let first = Layer::dense(&unit.first_weights, &unit.first_bias, input.columns, name)?;
        let hidden = self.apply(mean, first, self.header.activation);
        let second = Layer::dense(
            &unit.second_weights,
            &unit.second_bias,
            hidden.columns,
            name,
        )?;
        Ok(self.apply(hidden, second.giving(2 * input.columns, name)?, Identity))
    }
}
