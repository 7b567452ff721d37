//! Training data, and the nets that learn from it.
//!
//! The loop, its files and its progress line are in `tribune-bench`.

mod adam;
pub mod data_file;
mod graph;
mod nnue;
pub mod record;
mod resnet;
mod rows;
mod sparse;
mod targets;
#[cfg(test)]
mod tests;
mod vector;

use std::path::Path;

use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::container::{self, ContainerError};
use crate::human;
use crate::nnue::own::{flat, layered};
use crate::sparse::weights::{BriefedShape, Shape as Sparse};
pub use adam::{Parameter, Step};
pub use nnue::NnueLearner;
use record::GameRecord;
pub use resnet::ResnetLearner;
pub use sparse::{HumanLearner, SparseLearner};

/// Why a net could not be made, trained or exported.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TrainError {
    /// The net cannot have the size that was asked for.
    #[error("bad {0}")]
    Shape(&'static str),
    /// Candle failed.
    #[error(transparent)]
    Candle(#[from] candle_core::Error),
    /// The file could not be put together.
    #[error(transparent)]
    Container(#[from] ContainerError),
    /// The device cannot be used, or the exported net cannot be run.
    #[error("{0}")]
    Net(engine_core::EvaluatorError),
}

/// What kind of net a file holds, and how wide it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoredNet {
    /// For [`NnueLearner::flat`].
    Flat(usize),
    /// For [`NnueLearner::layered`].
    Layered(usize),
    /// For [`SparseLearner::new`].
    Sparse(usize),
    /// For [`SparseLearner::briefed`].
    Briefed(usize),
    /// For [`HumanLearner`].
    Human(usize),
}

impl StoredNet {
    /// Reads the header of a net in Tribune's own format.
    pub fn of(file: &[u8]) -> Result<Self, ContainerError> {
        Ok(if container::holds::<Sparse>(file) {
            Self::Sparse(container::open::<Sparse>(file)?.0.width)
        } else if container::holds::<BriefedShape>(file) {
            Self::Briefed(container::open::<BriefedShape>(file)?.0.width)
        } else if container::holds::<human::Shape>(file) {
            Self::Human(container::open::<human::Shape>(file)?.0.width)
        } else if container::holds::<layered::Shape>(file) {
            Self::Layered(container::open::<layered::Shape>(file)?.0.width)
        } else {
            Self::Flat(container::open::<flat::Shape>(file)?.0.width)
        })
    }

    /// The neurons of its first layer.
    pub fn width(self) -> usize {
        let (Self::Flat(width)
        | Self::Layered(width)
        | Self::Sparse(width)
        | Self::Briefed(width)
        | Self::Human(width)) = self;
        width
    }
}

/// Mean losses over a batch. A perfect net has zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Loss {
    /// The NNUE's squared error, or the divergence from the target's WDL.
    pub value: f32,
    /// The divergence from the target's policy, for a net that has one.
    pub policy: f32,
}

/// How far an exported net's outputs lie from those of the floats that it was made from.
#[derive(Clone, Copy, Debug)]
pub struct Disagreement {
    /// The mean difference.
    pub mean: f32,
    /// The greatest.
    pub greatest: f32,
    /// What they are measured in.
    pub unit: &'static str,
}

impl Disagreement {
    fn of(differences: &[f32], unit: &'static str) -> Self {
        let sizes = differences.iter().map(|difference| difference.abs());
        Self {
            mean: sizes.clone().sum::<f32>() / differences.len().max(1) as f32,
            greatest: sizes.fold(0.0, f32::max),
            unit,
        }
    }
}

/// A net in training. On the CPU its results depend on neither the threads nor the clock.
pub trait Learner: Send {
    /// The unit that is shuffled: a position, or a short run of them.
    type Example: Send + Sync;

    /// Adds what can be learnt from a game. `result_weight` is the share of a value target that
    /// the game's result gets, where there is a search value too.
    fn examples(
        game: &GameRecord,
        result_weight: f32,
        rng: &mut ChaCha8Rng,
        examples: &mut Vec<Self::Example>,
    );

    /// The labelled positions in an example.
    fn positions(_example: &Self::Example) -> usize {
        1
    }

    /// The loss on a batch, which with a `step` is then learnt from.
    fn run(&mut self, batch: &[Self::Example], step: Option<Step>) -> Result<Loss, TrainError>;

    /// All that changes in training, in an order that checkpoints rely on.
    fn parameters(&mut self) -> Vec<&mut Parameter>;

    /// The file that the engine loads.
    fn export(&mut self) -> Result<Vec<u8>, TrainError>;

    /// Takes the weights of such a file, which must have this net's shape. A sparse net may be narrower.
    fn import(&mut self, file: &[u8]) -> Result<(), TrainError>;

    /// Runs the exported net as the engine does, and compares it with this one.
    fn disagreement(
        &mut self,
        batch: &[Self::Example],
        exported: &Path,
    ) -> Result<Disagreement, TrainError>;
}

fn quantised<'a>(values: impl IntoIterator<Item = &'a f32>, one: f32) -> Vec<i16> {
    let scaled = values.into_iter().map(|value| (value * one).round() as i16);
    scaled.collect()
}

fn quantised_wide<'a>(values: impl IntoIterator<Item = &'a f32>, one: f32) -> Vec<i32> {
    let scaled = values.into_iter().map(|value| (value * one).round() as i32);
    scaled.collect()
}
