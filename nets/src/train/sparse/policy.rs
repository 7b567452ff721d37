//! The sparse policy/value net in training, and what it learns from a game.

use std::path::Path;

use engine_core::value::UNITS_PER_CENTIPAWN;
use engine_core::{Move, Position};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::model::{Batch, Described, Model};
use super::ops::Ops;
use crate::isa::InstructionSet;
use crate::simd::vectorised;
use crate::sparse::briefing::Briefer;
use crate::sparse::features::Features;
use crate::sparse::weights::{BRIEFED_LAYOUT, BriefedShape, LAYOUT, Shape};
use crate::train::graph;
use crate::train::record::{GameRecord, MoveLabels};
use crate::train::targets::{self, Policy};
use crate::train::{Disagreement, Learner, Loss, Parameter, Step, TrainError};
use crate::{Device, embedded, nnue, sparse};

/// The value's errors are far smaller than the policy's, and matter more to the search.
const VALUE_WEIGHT: f64 = 8.0;
/// Positions a move away, with that move's quiescence value, that each position of a game adds.
const CHILDREN: usize = 2;
/// How often such a move is any legal one, and not one that the tree would be likely to try.
const ANY_CHILD: f64 = 0.25;
/// The search's move counts twice if its quiescence value is this far under another's.
const SURPRISE: i16 = 40 * UNITS_PER_CENTIPAWN as i16;

/// A position with its targets. The policy is empty if only the value is known.
pub struct Example {
    position: Position,
    chances: Option<[f32; 3]>,
    policy: Policy,
}

impl Example {
    fn moves(&self) -> Vec<Move> {
        match self.policy.is_empty() {
            true => self.position.legal_moves().collect(),
            false => self.policy.iter().map(|(played, _)| *played).collect(),
        }
    }
}

/// Those that have a policy come first.
fn in_order(examples: &[Example]) -> Vec<&Example> {
    let mut examples: Vec<_> = examples.iter().collect();
    examples.sort_by_key(|example| example.policy.is_empty());
    examples
}

fn batch(examples: &[&Example], briefer: Option<&nnue::Network>) -> Batch {
    let briefer = || briefer.map(|net| Briefer::new(net, InstructionSet::best()));
    // A briefer is too large to make for a few examples.
    let examples = examples.par_iter().with_min_len(256);
    let described = examples.map_init(briefer, |briefer, example| {
        let (mut features, moves) = (Features::default(), example.moves());
        vectorised(
            #[inline(always)]
            || features.describe(&example.position, &moves),
        );
        Described {
            inputs: features.inputs.to_vec(),
            move_rows: features.moves.into_flattened(),
            briefing: (briefer.as_mut()).map_or([0, 0], |briefer| briefer.brief(&example.position)),
            chances: example.chances,
            policy: &example.policy,
        }
    });
    Batch::of(LAYOUT, described.collect())
}

/// Trains a sparse net for `WeightsFile`.
pub struct SparseLearner {
    pub(super) model: Model,
    briefer: Option<nnue::Network>,
}

impl SparseLearner {
    /// A net with random weights.
    pub fn new(width: usize, device: Device, rng: &mut ChaCha8Rng) -> Result<Self, TrainError> {
        Ok(Self {
            model: Model::new(LAYOUT, Ops::move_logits, width, device, rng)?,
            briefer: None,
        })
    }

    /// The same, with the embedded NNUE's score as an input of its value head.
    pub fn briefed(width: usize, device: Device, rng: &mut ChaCha8Rng) -> Result<Self, TrainError> {
        Ok(Self {
            model: Model::new(BRIEFED_LAYOUT, Ops::move_logits, width, device, rng)?,
            briefer: Some(embedded::nnue()?),
        })
    }

    pub(super) fn batch(&self, examples: &[Example]) -> Batch {
        batch(&in_order(examples), self.briefer.as_ref())
    }
}

/// One of the positions that the tree would reach from here, if its move has a value.
fn child(
    position: &Position,
    policy: &Policy,
    values: &[i16],
    rng: &mut ChaCha8Rng,
) -> Option<Example> {
    let is_any = rng.random_bool(ANY_CHILD);
    let moves: Vec<_> = policy.iter().zip(values).collect();
    let weight = |((_, share), _): &(&(Move, half::f16), _)| match is_any {
        true => 1.0,
        false => share.to_f32().sqrt(),
    };
    let &((played, _), value) = moves.choose_weighted(rng, weight).ok()?;
    let position = position.after(*played);
    (position.legal_moves().len() > 0).then(|| Example {
        position,
        chances: targets::chances(Some(value.saturating_neg()), None, 0.0),
        policy: Policy::default(),
    })
}

/// Whether the search chose a move that looks bad once the captures are played out.
fn is_surprise(best: Option<Move>, policy: &Policy, values: &[i16]) -> bool {
    let chosen = policy
        .iter()
        .zip(values)
        .find(|((played, _), _)| Some(*played) == best);
    let pair = chosen.zip(values.iter().max());
    pair.is_some_and(|((_, value), highest)| highest.saturating_sub(*value) > SURPRISE)
}

impl Learner for SparseLearner {
    type Example = Example;

    fn examples(
        game: &GameRecord,
        result_weight: f32,
        rng: &mut ChaCha8Rng,
        examples: &mut Vec<Example>,
    ) {
        for (position, ply) in game.replay() {
            let Some(policy) = targets::policy(&position, ply) else {
                examples.extend(ply.value.map(|value| Example {
                    position,
                    chances: targets::chances(Some(value), None, 0.0),
                    policy: Policy::default(),
                }));
                continue;
            };
            if let MoveLabels::Values(values) = &ply.moves {
                examples
                    .extend((0..CHILDREN).filter_map(|_| child(&position, &policy, values, rng)));
                // Its value is learnt only once, or the net would expect surprises everywhere.
                if is_surprise(ply.best, &policy, values) {
                    examples.push(Example {
                        position,
                        chances: None,
                        policy: policy.clone(),
                    });
                }
            }
            examples.push(Example {
                position,
                chances: targets::chances(ply.value, game.outcome(position.turn()), result_weight),
                policy,
            });
        }
    }

    fn run(&mut self, examples: &[Example], step: Option<Step>) -> Result<Loss, TrainError> {
        self.model.run(&self.batch(examples), VALUE_WEIGHT, step)
    }

    fn parameters(&mut self) -> Vec<&mut Parameter> {
        self.model.store.parameters()
    }

    fn export(&mut self) -> Result<Vec<u8>, TrainError> {
        match self.briefer {
            Some(_) => self.model.export(|width| BriefedShape { width }),
            None => self.model.export(|width| Shape { width }),
        }
    }

    fn import(&mut self, file: &[u8]) -> Result<(), TrainError> {
        self.model.import(file)
    }

    fn disagreement(
        &mut self,
        examples: &[Example],
        exported: &Path,
    ) -> Result<Disagreement, TrainError> {
        let logits = self.model.logits(&self.batch(examples))?;
        let examples = in_order(examples);
        let net = sparse::Network::load(exported)?.unaided();
        let cases = examples.iter();
        let cases = cases.map(|example| (std::slice::from_ref(&example.position), example.moves()));
        let predictions = graph::predict(&net, cases).map_err(TrainError::Net)?;
        let differences = logits.differences(&predictions, |index, logits| {
            sparse::chances(logits, examples[index].position.halfmoves())
        })?;
        Ok(Disagreement::of(&differences, "in probability"))
    }
}
