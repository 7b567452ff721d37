//! Tribune's own policy/value net: one sparse layer under a policy head and a WDL head.
//!
//! It infers in integers, so every processor gives the same bits.

pub(crate) mod briefing;
pub(crate) mod features;
mod mating;
#[cfg(test)]
mod tests;
pub(crate) mod weights;

use std::path::Path;
use std::sync::Arc;

use engine_core::{EvaluatorError, EvaluatorSession, Leaf, PolicyValueEvaluator, Prediction, Wdl};

use crate::container::{self, ContainerError};
use crate::isa::InstructionSet;
use crate::nnue::{self, own::embedded};
use crate::simd::{self, Kernel, Simd};
use briefing::Briefer;
use features::Features;
use weights::{BRIEFED_LAYOUT, Block, BriefedShape, LAYOUT, Shape, Weights};

/// The net cannot see the fifty-move counter. This much of a lead is gone when that runs out,
/// which makes the side that is ahead look for progress.
const FIFTY_MOVE_DAMPING: f32 = 0.5;
/// A briefed net's values are far better than its policy, so the tree does well to try more moves.
const BRIEFED_SHARPNESS: f32 = 0.75;

/// The weights of a net, which clones and sessions share.
#[derive(Clone)]
pub struct Network {
    weights: Arc<Weights>,
    /// Whose score a briefed net reads.
    briefer: Option<nnue::Network>,
    instructions: InstructionSet,
    /// Whether its outputs are adjusted for play: mates by rule, and a briefed net's flatter policy.
    is_aided: bool,
}

impl Network {
    /// Reads a net that `tribune-bench train` has written.
    pub fn load(path: &Path) -> Result<Self, ContainerError> {
        Self::from_bytes(&container::read_net(path)?)
    }

    /// From the contents of such a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ContainerError> {
        let (layout, width, tensors) = if container::holds::<BriefedShape>(bytes) {
            let (BriefedShape { width }, tensors) = container::open(bytes)?;
            (BRIEFED_LAYOUT, width, tensors)
        } else {
            let (Shape { width }, tensors) = container::open(bytes)?;
            (LAYOUT, width, tensors)
        };
        Ok(Self {
            weights: Arc::new(Weights::decode(&tensors, layout, width)?),
            briefer: layout.is_briefed.then(embedded::nnue).transpose()?,
            instructions: InstructionSet::best(),
            is_aided: true,
        })
    }

    /// The same net on other instructions, or on portable code if the processor lacks them.
    #[must_use]
    pub fn using(self, instructions: InstructionSet) -> Self {
        Self {
            instructions,
            ..self
        }
    }

    /// The net's own outputs, even where there is a king to mate.
    #[cfg(feature = "train")]
    #[must_use]
    pub fn unaided(self) -> Self {
        Self {
            is_aided: false,
            ..self
        }
    }

    /// The net's own policy in less time, with chances that mean nothing.
    #[cfg(feature = "train")]
    #[must_use]
    pub fn policy_alone(self) -> Self {
        Self {
            weights: Arc::new(self.weights.policy_alone()),
            briefer: None,
            ..self
        }
    }

    /// The kind of net and its width.
    pub fn description(&self) -> String {
        let kind = self.briefer.as_ref().map_or("sparse", |_| "briefed");
        format!("Tribune {kind} net {}", self.weights.width())
    }
}

impl PolicyValueEvaluator for Network {
    fn session(&self) -> Result<Box<dyn EvaluatorSession>, EvaluatorError> {
        Ok(simd::dispatch(self.instructions, self))
    }

    fn nominal_cost(&self) -> u32 {
        7 + self.weights.width() as u32 / 256 + u32::from(self.briefer.is_some())
    }
}

impl Kernel for &Network {
    type Output = Box<dyn EvaluatorSession>;

    fn run<S: Simd>(self, simd: S) -> Self::Output {
        Box::new(Session {
            simd,
            weights: Arc::clone(&self.weights),
            briefer: (self.briefer.as_ref()).map(|net| Briefer::new(net, self.instructions)),
            is_aided: self.is_aided,
            features: Features::default(),
            activations: self.weights.scratch(),
            predictions: Vec::new(),
        })
    }
}

struct Session<S> {
    simd: S,
    weights: Arc<Weights>,
    briefer: Option<Briefer>,
    is_aided: bool,
    features: Features,
    activations: Vec<Block>,
    predictions: Vec<Prediction>,
}

/// The chances that three logits stand for, `halfmoves` plies after the last sign of progress.
pub(crate) fn chances(logits: [f32; 3], halfmoves: u32) -> Wdl {
    let highest = logits.into_iter().fold(f32::MIN, f32::max);
    // `libm` gives the same bits on every CPU, which reproducible searches rely on.
    let [win, draw, loss] = logits.map(|logit| libm::expf(logit - highest));
    let kept = 1.0 - FIFTY_MOVE_DAMPING * halfmoves.min(100) as f32 / 100.0;
    let share = kept / (win + draw + loss);
    let (win, loss) = (win * share, loss * share);
    Wdl::new(win, (1.0 - win - loss).max(0.0), loss)
}

impl<S: Simd> EvaluatorSession for Session<S> {
    fn submit(&mut self, leaves: &[Leaf<'_>]) -> Result<(), EvaluatorError> {
        let simd = self.simd;
        self.predictions.clear();
        for leaf in leaves {
            if let Some(prediction) = self.is_aided.then(|| mating::predict(leaf)).flatten() {
                self.predictions.push(prediction);
                continue;
            }
            let briefer = self.briefer.as_mut();
            let briefing = briefer.map_or([0, 0], |briefer| briefer.brief(leaf.position()));
            let (outcomes, logits) = simd.enable(
                #[inline(always)]
                || {
                    self.features.describe(leaf.position(), leaf.moves());
                    self.weights
                        .forward(simd, &self.features, briefing, &mut self.activations)
                },
            );
            let wdl = chances(outcomes, leaf.position().halfmoves());
            let mut prediction = Prediction::new(wdl, logits);
            if self.is_aided {
                if self.briefer.is_some() {
                    (prediction.logits.iter_mut()).for_each(|logit| *logit *= BRIEFED_SHARPNESS);
                }
                mating::see_mate(leaf, self.features.checks.iter().copied(), &mut prediction);
            }
            self.predictions.push(prediction);
        }
        Ok(())
    }

    fn collect(&mut self) -> Result<Vec<Prediction>, EvaluatorError> {
        Ok(std::mem::take(&mut self.predictions))
    }
}
