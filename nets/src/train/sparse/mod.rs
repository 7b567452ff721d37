//! The sparse policy/value net as a Candle graph, and its export as integers.

mod lists;
mod ops;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use candle_core::Tensor;
use candle_nn::{Linear, Module};
use engine_core::value::UNITS_PER_CENTIPAWN;
use engine_core::{Move, Position};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::adam::uniform;
use super::graph::{self, Logits, Store, Targets};
use super::record::{GameRecord, MoveLabels};
use super::targets::{self, Policy};
use super::{
    Disagreement, Learner, Loss, Parameter, Step, TrainError, quantised, quantised_wide, vector,
};
use crate::container::{self, Draft};
use crate::simd::vectorised;
use crate::sparse::features::{Features, INPUTS, MAN_INPUTS, PLACEMENTS, POLICY_ROWS, STATES};
use crate::sparse::weights::{NEURON_ONE, POLICY_WIDTH, SUM_ONE, Shape, VALUE_HIDDEN, WEIGHT_ONE};
use crate::{Device, sparse};
use lists::Lists;
use ops::Ops;

/// In training a man's row is the sum of its own, one for its placement in any state, and one for
/// its kind and state on any square. Rare inputs learn from the common ones through these.
const PLACEMENT_ROW: usize = INPUTS;
const STATE_ROW: usize = PLACEMENT_ROW + PLACEMENTS;
const BIAS_ROW: usize = STATE_ROW + 12 * STATES;
/// The sums stay within 16 and 32 bits below these.
const TRUNK_LIMIT: f32 = 1.5;
const HEAD_LIMIT: f32 = 3.99;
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

/// Examples as the graph takes them, with those that have a policy first.
struct Batch<'a> {
    examples: Vec<&'a Example>,
    inputs: Arc<Lists>,
    moves: Arc<Lists>,
    targets: Targets,
}

impl<'a> Batch<'a> {
    fn of(examples: &'a [Example]) -> Self {
        let mut examples: Vec<_> = examples.iter().collect();
        examples.sort_by_key(|example| example.policy.is_empty());
        let described = examples.par_iter().map(|example| {
            let (mut features, moves) = (Features::default(), example.moves());
            vectorised(
                #[inline(always)]
                || features.describe(&example.position, &moves),
            );
            let inputs = features.inputs.iter().map(|&input| u32::from(input));
            let inputs: Vec<_> = inputs.chain([INPUTS as u32]).collect();
            (inputs, features.moves)
        });
        let (mut inputs, mut moves, mut targets) = <(Lists, Lists, Targets)>::default();
        for (example, (active, rows)) in examples.iter().zip(described.collect::<Vec<_>>()) {
            inputs.push(active);
            if !example.policy.is_empty() {
                moves.push(rows.as_flattened().iter().map(|&row| u32::from(row)));
            }
            targets.add(example.chances, &example.policy);
        }
        Self {
            examples,
            inputs: Arc::new(inputs),
            moves: Arc::new(moves),
            targets,
        }
    }
}

/// Trains a sparse net for `WeightsFile`.
pub struct SparseLearner {
    store: Store,
    /// For each input and then the bias, the trained rows that add up to it.
    factors: Arc<Lists>,
    width: usize,
    device: candle_core::Device,
    ops: Ops,
}

fn factors() -> Lists {
    let mut factors = Lists::default();
    for input in 0..INPUTS {
        let shared = [PLACEMENT_ROW + input % PLACEMENTS, STATE_ROW + input / 64];
        let shared = shared.into_iter().filter(|_| input < MAN_INPUTS);
        factors.push(shared.chain([input]).map(|row| row as u32));
    }
    factors.push([BIAS_ROW as u32]);
    factors
}

impl SparseLearner {
    /// A net with random weights.
    pub fn new(width: usize, device: Device, rng: &mut ChaCha8Rng) -> Result<Self, TrainError> {
        if !(Shape { width }).is_valid() {
            return Err(TrainError::Shape(Shape::RULE));
        }
        let mut trunk = vec![0.0; PLACEMENT_ROW * width];
        trunk.extend(uniform((BIAS_ROW - PLACEMENT_ROW) * width, 0.05, rng));
        // The first neuron starts, and tends to stay, at one. It gives each policy row a bias.
        trunk.extend((0..width).map(|neuron| if neuron == 0 { TRUNK_LIMIT } else { 0.2 }));
        let mut store = Store::default();
        store.add(&[BIAS_ROW + 1, width], trunk, TRUNK_LIMIT);
        for (shape, reach) in [
            (&[POLICY_ROWS, POLICY_WIDTH][..], 0.02),
            (&[VALUE_HIDDEN, width], 0.1),
            (&[VALUE_HIDDEN], 0.1),
            (&[3, VALUE_HIDDEN], 0.2),
            (&[3], 0.0),
        ] {
            store.add(
                shape,
                uniform(shape.iter().product(), reach, rng),
                HEAD_LIMIT,
            );
        }
        let device = graph::open(device)?;
        Ok(Self {
            store,
            factors: Arc::new(factors()),
            width,
            ops: if device.is_cpu() {
                Ops::Cpu
            } else {
                Ops::Plain
            },
            device,
        })
    }

    fn forward(&self, weights: &[Tensor], batch: &Batch<'_>) -> candle_core::Result<Logits> {
        let layer = |at: usize| Linear::new(weights[at].clone(), Some(weights[at + 1].clone()));
        let trunk = self.ops.sum_rows(&weights[0], &self.factors)?;
        let activations = self
            .ops
            .clip_and_square(&self.ops.sum_rows(&trunk, &batch.inputs)?)?;
        Ok(Logits {
            outcomes: layer(4).forward(&layer(2).forward(&activations)?.relu()?)?,
            moves: match batch.moves.count() {
                0 => Tensor::zeros(0, activations.dtype(), &self.device)?,
                _ => self
                    .ops
                    .move_logits(&activations, &weights[1], &batch.moves)?,
            },
        })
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
        let (batch, weights) = (Batch::of(examples), self.store.tensors(&self.device)?);
        let logits = self.forward(&weights, &batch)?;
        let (objective, loss) = batch.targets.objective(&logits, VALUE_WEIGHT)?;
        if let Some(step) = step {
            self.store.descend(&weights, &objective, step)?;
        }
        Ok(loss)
    }

    fn parameters(&mut self) -> Vec<&mut Parameter> {
        self.store.parameters()
    }

    fn export(&mut self) -> Result<Vec<u8>, TrainError> {
        let (values, width) = (|at: usize| &self.store.0[at].0.values, self.width);
        let trunk = quantised(&self.factors.sum(values(0), width), NEURON_ONE.into());
        let (trunk, bias) = trunk.split_at(INPUTS * width);
        let [policy, hidden, wdl] = [1, 2, 4].map(|at| quantised(values(at), WEIGHT_ONE as f32));
        let [hidden_bias, wdl_bias] = [3, 5].map(|at| quantised_wide(values(at), SUM_ONE));

        let mut file = Draft::default();
        file.add("trunk.weight", &[INPUTS, width], trunk)?;
        file.add("trunk.bias", &[width], bias)?;
        file.add("policy.weight", &[POLICY_ROWS, POLICY_WIDTH], &policy)?;
        file.add("hidden.weight", &[VALUE_HIDDEN, width], &hidden)?;
        file.add("hidden.bias", &[VALUE_HIDDEN], &hidden_bias)?;
        file.add("wdl.weight", &[3, VALUE_HIDDEN], &wdl)?;
        file.add("wdl.bias", &[3], &wdl_bias)?;
        Ok(file.finish(&Shape { width })?)
    }

    fn import(&mut self, file: &[u8]) -> Result<(), TrainError> {
        let (tensors, width) = (container::tensors(file)?, self.width);
        let (neuron_one, one) = (NEURON_ONE.into(), WEIGHT_ONE as f32);
        let mut trunk = tensors.floats::<i16>("trunk.weight", &[INPUTS, width], neuron_one)?;
        // A whole row may pass the limit that each of its parts keeps to.
        let mut placements = vec![0.0; PLACEMENTS * width];
        let men = &mut trunk[..MAN_INPUTS * width];
        for state in men.chunks(placements.len()) {
            vector::add_scaled(&mut placements, state, 1.0 / STATES as f32);
        }
        placements
            .iter_mut()
            .for_each(|mean| *mean = mean.clamp(-TRUNK_LIMIT, TRUNK_LIMIT));
        for state in men.chunks_mut(placements.len()) {
            vector::add_scaled(state, &placements, -1.0);
        }
        trunk.extend(placements);
        trunk.resize(BIAS_ROW * width, 0.0);
        trunk.extend(tensors.floats::<i16>("trunk.bias", &[width], neuron_one)?);
        let values = [
            trunk,
            tensors.floats::<i16>("policy.weight", &[POLICY_ROWS, POLICY_WIDTH], one)?,
            tensors.floats::<i16>("hidden.weight", &[VALUE_HIDDEN, width], one)?,
            tensors.floats::<i32>("hidden.bias", &[VALUE_HIDDEN], SUM_ONE)?,
            tensors.floats::<i16>("wdl.weight", &[3, VALUE_HIDDEN], one)?,
            tensors.floats::<i32>("wdl.bias", &[3], SUM_ONE)?,
        ];
        for (parameter, values) in self.store.parameters().into_iter().zip(values) {
            parameter.values = values;
        }
        Ok(())
    }

    fn disagreement(
        &mut self,
        examples: &[Example],
        exported: &Path,
    ) -> Result<Disagreement, TrainError> {
        let (batch, net) = (
            Batch::of(examples),
            sparse::Network::load(exported)?.unaided(),
        );
        let cases = batch.examples.iter();
        let cases = cases.map(|example| (std::slice::from_ref(&example.position), example.moves()));
        let predictions = graph::predict(&net, cases).map_err(TrainError::Net)?;
        let logits = self.forward(&self.store.tensors(&self.device)?, &batch)?;
        let differences = logits.differences(&predictions, |index, logits| {
            sparse::chances(logits, batch.examples[index].position.halfmoves())
        })?;
        Ok(Disagreement::of(&differences, "in probability"))
    }
}
