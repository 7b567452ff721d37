//! The model of people in training.

use std::path::Path;

use engine_core::{Move, Position};
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::gated;
use super::model::{Batch, Described, Model};
use crate::human::features::{Features, Trail};
use crate::human::{self, LAYOUT, Shape};
use crate::simd::vectorised;
use crate::train::graph;
use crate::train::record::{GameRecord, Person};
use crate::train::targets::{self, Policy};
use crate::train::{Disagreement, Learner, Loss, Parameter, Step, TrainError};
use crate::{Device, container, sparse};

const VALUE_WEIGHT: f64 = 2.0;
/// The share of examples that hide their past, as a bare FEN does.
const WITHOUT_PAST: f64 = 0.05;

/// A position with its targets.
pub struct Example {
    position: Position,
    trail: Trail,
    person: Person,
    policy: Policy,
}

impl Example {
    fn moves(&self) -> Vec<Move> {
        self.policy.iter().map(|(played, _)| *played).collect()
    }
}

fn batch(examples: &[Example], has_past: bool) -> Batch {
    let described = examples.par_iter().map(|example| {
        let (mut features, rating) = (Features::default(), example.person.rating.into());
        let trail = if has_past {
            example.trail
        } else {
            Trail::default()
        };
        vectorised(
            #[inline(always)]
            || features.describe(&example.position, trail, rating, &example.moves()),
        );
        Described {
            briefing: Default::default(),
            inputs: features.inputs,
            move_rows: features.moves.into_flattened(),
            chances: Some(example.person.chances()),
            policy: &example.policy,
        }
    });
    Batch::of(LAYOUT, described.collect())
}

/// Trains a model of people for `HumanFile`.
pub struct HumanLearner(pub(super) Model);

impl HumanLearner {
    /// A net with random weights.
    pub fn new(width: usize, device: Device, rng: &mut ChaCha8Rng) -> Result<Self, TrainError> {
        Model::new(LAYOUT, gated::move_logits, width, device, rng).map(Self)
    }

    #[cfg(test)]
    pub(super) fn batch(examples: &[Example]) -> Batch {
        batch(examples, true)
    }
}

impl Learner for HumanLearner {
    type Example = Example;

    fn examples(game: &GameRecord, _: f32, rng: &mut ChaCha8Rng, examples: &mut Vec<Example>) {
        let mut history = Vec::new();
        for (position, ply) in game.replay() {
            history.push(position);
            if let Some((person, policy)) = ply.person.zip(targets::policy(&position, ply)) {
                let known = if rng.random_bool(WITHOUT_PAST) {
                    1
                } else {
                    history.len()
                };
                examples.push(Example {
                    position,
                    trail: Trail::of(history.iter().rev().take(known)),
                    person,
                    policy,
                });
            }
        }
    }

    fn run(&mut self, examples: &[Example], step: Option<Step>) -> Result<Loss, TrainError> {
        self.0.run(&batch(examples, true), VALUE_WEIGHT, step)
    }

    fn parameters(&mut self) -> Vec<&mut Parameter> {
        self.0.store.parameters()
    }

    fn export(&mut self) -> Result<Vec<u8>, TrainError> {
        self.0.export(|width| Shape { width })
    }

    fn import(&mut self, file: &[u8]) -> Result<(), TrainError> {
        self.0.import(file)
    }

    /// An example keeps no earlier positions to show the engine's net, so both go without.
    fn disagreement(
        &mut self,
        examples: &[Example],
        exported: &Path,
    ) -> Result<Disagreement, TrainError> {
        let net = human::Network::from_bytes(&container::read_net(exported)?)?;
        let mut predictions = Vec::new();
        for example in examples {
            let case = (std::slice::from_ref(&example.position), example.moves());
            let answers = graph::predict(&net.at(example.person.rating.into()), [case].into_iter());
            predictions.extend(answers.map_err(TrainError::Net)?);
        }
        let logits = self.0.logits(&batch(examples, false))?;
        let differences =
            logits.differences(&predictions, |_, logits| sparse::chances(logits, 0))?;
        Ok(Disagreement::of(&differences, "in probability"))
    }
}
