//! The NNUE's trainer, with its gradients written out by hand.

mod runs;
#[cfg(test)]
mod tests;
mod tile;

use std::ops::Range;
use std::path::Path;

use engine_core::{Role, exchange_value};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::adam::uniform;
use super::record::GameRecord;
use super::{
    Disagreement, Learner, Loss, Parameter, Step, TrainError, quantised, quantised_wide, vector,
};
use crate::container::Draft;
use crate::isa::InstructionSet;
use crate::nnue::Network;
use crate::nnue::own::{
    INPUTS, NEURON_ONE, OUTPUT_BUCKETS, OUTPUT_CENTIPAWNS, OUTPUT_ONE, Shape, WEIGHT_ONE,
};
use runs::{Batch, Run, squashed};
use tile::{BIAS_ROW, Bypass, Head, NEURONS, Neurons, OUTPUT_ROW, ROWS, SHARED_ROW, Tile};

/// An output weight times an activation must fit in 16 bits.
const WEIGHT_LIMIT: f32 = (i16::MAX / NEURON_ONE) as f32 / WEIGHT_ONE as f32;

/// Trains a net for `EvalFile`.
pub struct NnueLearner {
    tiles: Vec<Tile<Neurons>>,
    bypass: Tile<Bypass>,
}

impl NnueLearner {
    /// A net that knows only what the men are worth.
    pub fn new(width: usize, rng: &mut ChaCha8Rng) -> Result<Self, TrainError> {
        if !(Shape { width }).is_valid() {
            return Err(TrainError::Shape(Shape::RULE));
        }
        let tiles = (0..width / NEURONS).map(|_| {
            let mut values = vec![0.0; SHARED_ROW * NEURONS];
            values.extend(uniform((OUTPUT_ROW - SHARED_ROW) * NEURONS, 0.1, rng));
            // The buckets start alike, so that the rare ones gain from what the others teach.
            values.extend(uniform(2 * NEURONS, 0.1, rng).repeat(OUTPUT_BUCKETS));
            Tile::new(Parameter::new(values, WEIGHT_LIMIT))
        });
        let mut material = vec![0.0; ROWS];
        for (squares, role) in material[SHARED_ROW..].chunks_mut(64).zip(Role::ALL) {
            squares
                .fill(exchange_value(role) as f32 / OUTPUT_CENTIPAWNS as f32 / Bypass::GAIN / 2.0);
        }
        Ok(Self {
            tiles: tiles.collect(),
            bypass: Tile::new(Parameter::new(material, WEIGHT_LIMIT)),
        })
    }

    fn forward(&mut self, batch: &Batch) -> Vec<f32> {
        let parts: Vec<_> = self
            .tiles
            .par_iter_mut()
            .map(|tile| tile.forward(batch))
            .collect();
        let mut outputs = self.bypass.forward(batch);
        parts
            .iter()
            .for_each(|part| vector::add(&mut outputs, part));
        outputs
    }

    /// The mean squared error, and its gradient at each output.
    fn errors(&mut self, batch: &Batch) -> (f64, Vec<f32>) {
        let mut slopes = self.forward(batch);
        let (count, mut total) = (slopes.len().max(1) as f32, 0.0);
        for (output, target) in slopes.iter_mut().zip(&batch.targets) {
            let (predicted, slope) = squashed(*output);
            let error = predicted - target;
            total += f64::from(error * error);
            *output = 2.0 * error * slope / count;
        }
        (total / f64::from(count), slopes)
    }
}

fn learn<H: Head>(tile: &mut Tile<H>, batch: &Batch, slopes: &[f32], step: Step) {
    tile.backward(batch, slopes);
    let (parameter, gradient) = tile.with_gradient();
    parameter.update(gradient, step);
}

impl Learner for NnueLearner {
    type Example = Run;

    fn examples(game: &GameRecord, result_weight: f32, _: &mut ChaCha8Rng, runs: &mut Vec<Run>) {
        Run::collect(game, result_weight, runs);
    }

    fn positions(run: &Run) -> usize {
        run.targets()
    }

    fn run(&mut self, runs: &[Run], step: Option<Step>) -> Result<Loss, TrainError> {
        let batch = Batch::of(runs);
        let (loss, slopes) = self.errors(&batch);
        if let Some(step) = step {
            self.tiles
                .par_iter_mut()
                .for_each(|tile| learn(tile, &batch, &slopes, step));
            learn(&mut self.bypass, &batch, &slopes, step);
        }
        Ok(Loss {
            value: loss as f32,
            policy: 0.0,
        })
    }

    fn parameters(&mut self) -> Vec<&mut Parameter> {
        let tiles = self.tiles.iter_mut().map(|tile| &mut tile.parameter);
        tiles.chain([&mut self.bypass.parameter]).collect()
    }

    fn export(&mut self) -> Result<Vec<u8>, TrainError> {
        let width = self.tiles.len() * NEURONS;
        let tiles: Vec<&[Neurons]> = self.tiles.iter_mut().map(Tile::fold).collect();
        let rows = |rows: Range<usize>, one: i16| {
            let whole_rows = rows.flat_map(|row| tiles.iter().flat_map(move |tile| &tile[row].0));
            quantised(whole_rows, one.into())
        };
        let weights = rows(0..INPUTS, NEURON_ONE);
        let biases = rows(BIAS_ROW..OUTPUT_ROW, NEURON_ONE);
        let output_weights = rows(OUTPUT_ROW..ROWS, WEIGHT_ONE);
        let bypass: &[f32] = bytemuck::cast_slice(self.bypass.fold());
        let linear = quantised_wide(&bypass[..INPUTS], Bypass::GAIN * OUTPUT_ONE as f32);
        let output_biases =
            quantised_wide(bypass[OUTPUT_ROW..].iter().step_by(2), OUTPUT_ONE as f32);

        let mut file = Draft::default();
        file.add("input.weight", &[INPUTS, width], &weights)?;
        file.add("input.bias", &[width], &biases)?;
        file.add("input.linear", &[INPUTS], &linear)?;
        file.add(
            "output.weight",
            &[OUTPUT_BUCKETS, 2, width],
            &output_weights,
        )?;
        file.add("output.bias", &[OUTPUT_BUCKETS], &output_biases)?;
        Ok(file.finish(&Shape { width })?)
    }

    fn disagreement(&mut self, runs: &[Run], exported: &Path) -> Result<Disagreement, TrainError> {
        let net = Network::load(exported).map_err(|error| TrainError::Net(error.into()))?;
        let mut evaluator = net.evaluator_for(InstructionSet::best());
        let floats = self.forward(&Batch::of(runs));
        let samples = runs.iter().flat_map(Run::samples).zip(floats);
        let differences = samples.map(|((position, _), float)| {
            let output = evaluator.output(&position);
            let integer = (output.psqt + output.positional) as f32 / OUTPUT_ONE as f32;
            (integer - float) * OUTPUT_CENTIPAWNS as f32
        });
        Ok(Disagreement::of(
            &differences.collect::<Vec<_>>(),
            "in centipawns",
        ))
    }
}
