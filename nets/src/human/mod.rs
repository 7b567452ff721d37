//! The model of people: which moves players of a rating choose, and how their games end.
//!
//! It is the sparse net with more to see, and a policy head in which a move's features interact.

pub(crate) mod features;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use engine_core::{EvaluatorError, EvaluatorSession, Leaf, PolicyValueEvaluator, Prediction};
use serde::{Deserialize, Serialize};

use crate::container::{self, ContainerError, Contents};
use crate::isa::InstructionSet;
use crate::simd::{self, Kernel, Simd};
use crate::sparse::weights::{Block, Layout, POLICY_WIDTH, Weights};
use crate::sparse::{self, weights};
use features::{Features, Trail};

/// The model tells ratings apart from this one to [`HIGHEST_RATING`], to the nearest hundred.
pub const LOWEST_RATING: u32 = 1100;
/// A rating beyond either end is taken as that end.
pub const HIGHEST_RATING: u32 = 1900;

pub(crate) const LAYOUT: Layout = Layout {
    is_briefed: false,
    inputs: features::INPUTS,
    policy_rows: features::POLICY_ROWS,
    policy_width: 2 * POLICY_WIDTH,
};

/// The shape that a file declares.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub(crate) width: usize,
}

impl Contents for Shape {
    const KIND: &'static str = "model of people";
}

/// The weights of a model, which clones and sessions share, and the rating that it is asked about.
#[derive(Clone)]
pub struct Network {
    weights: Arc<Weights>,
    instructions: InstructionSet,
    rating: u32,
}

impl Network {
    /// Reads a net that `tribune-bench train human` has written. `None` if the file is of another kind.
    pub fn load(path: &Path) -> Result<Option<Self>, ContainerError> {
        if !container::is_container(path) {
            return Ok(None);
        }
        let bytes = container::read_net(path)?;
        let is_model = container::holds::<Shape>(&bytes);
        is_model.then(|| Self::from_bytes(&bytes)).transpose()
    }

    /// From the contents of such a file, for the middle rating.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ContainerError> {
        let (Shape { width }, tensors) = container::open(bytes)?;
        Ok(Self {
            weights: Arc::new(Weights::decode(&tensors, LAYOUT, width)?),
            instructions: InstructionSet::best(),
            rating: LOWEST_RATING.midpoint(HIGHEST_RATING),
        })
    }

    /// The same model for people of another rating.
    #[must_use]
    pub fn at(&self, rating: u32) -> Self {
        Self {
            rating,
            ..self.clone()
        }
    }

    /// The same model on other instructions, or on portable code if the processor lacks them.
    #[must_use]
    pub fn using(self, instructions: InstructionSet) -> Self {
        Self {
            instructions,
            ..self
        }
    }

    /// The kind of net and its width.
    pub fn description(&self) -> String {
        format!("Tribune model of people {}", self.weights.width())
    }
}

impl PolicyValueEvaluator for Network {
    fn session(&self) -> Result<Box<dyn EvaluatorSession>, EvaluatorError> {
        Ok(simd::dispatch(self.instructions, self))
    }

    fn nominal_cost(&self) -> u32 {
        16 + self.weights.width() as u32 / 128
    }
}

impl Kernel for &Network {
    type Output = Box<dyn EvaluatorSession>;

    fn run<S: Simd>(self, simd: S) -> Self::Output {
        Box::new(Session {
            simd,
            net: self.clone(),
            features: Features::default(),
            activations: self.weights.scratch(),
            predictions: Vec::new(),
        })
    }
}

struct Session<S> {
    simd: S,
    net: Network,
    features: Features,
    activations: Vec<Block>,
    predictions: Vec<Prediction>,
}

impl<S: Simd> Session<S> {
    #[inline(always)]
    fn predict(&mut self, leaf: &Leaf<'_>) -> Prediction {
        let (simd, weights, features) = (self.simd, &self.net.weights, &mut self.features);
        let trail = Trail::of(leaf.history());
        features.describe(leaf.position(), trail, self.net.rating, leaf.moves());
        weights.activate(simd, &features.inputs, &mut self.activations);
        let mut logits = Vec::with_capacity(features.moves.len());
        for rows in &features.moves {
            // One block of neurons speaks for the move, and one against it.
            let mut parts = [0; 2];
            for (block, part) in parts.iter_mut().enumerate() {
                let mut sums = weights.policy_sums(simd, rows, block);
                for sum in &mut sums {
                    *sum = simd.clip16(*sum, i16::MAX);
                }
                *part = weights::dot(simd, sums, &self.activations[block]);
            }
            logits.push(parts[0].wrapping_sub(parts[1]) as f32 * weights::SUM_ONE.recip());
        }
        let outcomes = weights.value(simd, &self.activations, Default::default());
        Prediction::new(sparse::chances(outcomes, 0), logits)
    }
}

impl<S: Simd> EvaluatorSession for Session<S> {
    fn submit(&mut self, leaves: &[Leaf<'_>]) -> Result<(), EvaluatorError> {
        self.predictions.clear();
        for leaf in leaves {
            let prediction = self.simd.enable(
                #[inline(always)]
                || self.predict(leaf),
            );
            self.predictions.push(prediction);
        }
        Ok(())
    }

    fn collect(&mut self) -> Result<Vec<Prediction>, EvaluatorError> {
        Ok(std::mem::take(&mut self.predictions))
    }
}
