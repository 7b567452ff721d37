//! The NNUE's trainer, with its gradients written out by hand.

mod bypass;
mod flat;
mod layered;
mod pairs;
mod runs;
mod stack;
#[cfg(test)]
mod tests;
mod tile;

use std::path::Path;

use rand_chacha::ChaCha8Rng;

use super::record::GameRecord;
use super::{Disagreement, Learner, Loss, Parameter, Step, TrainError};
use crate::container::{self, ContainerError, Tensors};
use crate::isa::InstructionSet;
use crate::nnue::Network;
use crate::nnue::own::{self, OUTPUT_CENTIPAWNS, OUTPUT_ONE};
use bypass::{Bypass, Linear};
use runs::{Batch, Run, squashed};
use tile::Tile;

/// All of a net but its bypass.
trait Body: Send {
    fn inputs(&self) -> usize;

    fn batch(&self, runs: &[Run]) -> Batch;

    /// Adds to each sample's output.
    fn forward(&mut self, batch: &Batch, outputs: &mut [f32]);

    /// Moves the weights, given the gradient of each output of the last forward pass.
    fn learn(&mut self, batch: &Batch, slopes: &[f32], step: Step);

    fn parameters(&mut self) -> Vec<&mut Parameter>;

    fn export(&mut self, linear: &Linear) -> Result<Vec<u8>, ContainerError>;

    fn import(&mut self, tensors: &Tensors) -> Result<(), ContainerError>;
}

/// Trains a net for `EvalFile`. A new one knows only what the men are worth.
pub struct NnueLearner {
    body: Box<dyn Body>,
    bypass: Tile<Bypass>,
}

impl NnueLearner {
    /// One wide layer, in four king buckets.
    pub fn flat(width: usize, rng: &mut ChaCha8Rng) -> Result<Self, TrainError> {
        Self::new(width, || flat::Flat::new(width, rng))
    }

    /// A wide layer in twelve king buckets, and two small ones after it.
    pub fn layered(width: usize, rng: &mut ChaCha8Rng) -> Result<Self, TrainError> {
        Self::new(width, || layered::Layered::<true>::new(width, rng))
    }

    fn new<B: Body + 'static>(width: usize, body: impl FnOnce() -> B) -> Result<Self, TrainError> {
        let body = own::is_valid_width(width).then(body);
        let body = body.ok_or(TrainError::Shape(own::WIDTH_RULE))?;
        Ok(Self {
            bypass: Tile::of_material(body.inputs()),
            body: Box::new(body),
        })
    }

    fn forward(&mut self, batch: &Batch) -> Vec<f32> {
        let mut outputs = self.bypass.forward(batch);
        self.body.forward(batch, &mut outputs);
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

impl Learner for NnueLearner {
    type Example = Run;

    fn examples(game: &GameRecord, result_weight: f32, _: &mut ChaCha8Rng, runs: &mut Vec<Run>) {
        Run::collect(game, result_weight, runs);
    }

    fn positions(run: &Run) -> usize {
        run.targets()
    }

    fn run(&mut self, runs: &[Run], step: Option<Step>) -> Result<Loss, TrainError> {
        let batch = self.body.batch(runs);
        let (loss, slopes) = self.errors(&batch);
        if let Some(step) = step {
            let Self { body, bypass } = self;
            rayon::join(
                || body.learn(&batch, &slopes, step),
                || bypass.learn(&batch, &slopes, step),
            );
        }
        Ok(Loss {
            value: loss as f32,
            policy: 0.0,
        })
    }

    fn parameters(&mut self) -> Vec<&mut Parameter> {
        let mut parameters = self.body.parameters();
        parameters.push(&mut self.bypass.parameter);
        parameters
    }

    fn export(&mut self) -> Result<Vec<u8>, TrainError> {
        Ok(self.body.export(&self.bypass.export())?)
    }

    fn import(&mut self, file: &[u8]) -> Result<(), TrainError> {
        let tensors = container::tensors(file)?;
        self.body.import(&tensors)?;
        Ok(self.bypass.import(&tensors)?)
    }

    fn disagreement(&mut self, runs: &[Run], exported: &Path) -> Result<Disagreement, TrainError> {
        let net = Network::load(exported).map_err(|error| TrainError::Net(error.into()))?;
        let mut evaluator = net.evaluator_for(InstructionSet::best());
        let floats = self.forward(&self.body.batch(runs));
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
