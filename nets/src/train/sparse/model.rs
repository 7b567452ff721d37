//! The weights as a Candle graph, and their way to and from a file of integers.

use std::sync::Arc;

use candle_core::Tensor;
use candle_nn::{Linear, Module};
use rand_chacha::ChaCha8Rng;

use super::lists::Lists;
use super::ops::Ops;
use super::trunk::Wiring;
use crate::Device;
use crate::container::{self, Contents, Draft};
use crate::sparse::briefing::{BRIEFING, Briefing};
use crate::sparse::features::{MAN_INPUTS, PLACEMENTS, STATES};
use crate::sparse::weights::{Layout, NEURON_ONE, SUM_ONE, VALUE_HIDDEN, WEIGHT_ONE, WIDTH_RULE};
use crate::train::adam::uniform;
use crate::train::graph::{self, Logits, Store, Targets};
use crate::train::targets::Policy;
use crate::train::{Loss, Step, StoredNet, TrainError, quantised, quantised_wide, vector};

/// In training a man's row is the sum of its own, one for its placement in any state, and one for
/// its kind and state on any square. Rare inputs learn from the common ones through these.
const SHARED_ROWS: usize = PLACEMENTS + 12 * STATES;
/// The sums stay within 16 and 32 bits below these.
const TRUNK_LIMIT: f32 = 1.5;
const HEAD_LIMIT: f32 = 3.99;

/// Examples as the graph takes them. Only the first ones need have moves.
pub struct Batch {
    /// The one after the last input stands for the bias.
    inputs: Arc<Lists>,
    moves: Arc<Lists>,
    briefings: Vec<f32>,
    pub targets: Targets,
}

/// One example's active inputs, the rows of its moves, and its targets.
pub struct Described<'a> {
    pub inputs: Vec<u16>,
    pub move_rows: Vec<u16>,
    pub briefing: Briefing,
    pub chances: Option<[f32; 3]>,
    pub policy: &'a Policy,
}

impl Batch {
    pub fn of(layout: Layout, examples: Vec<Described<'_>>) -> Self {
        let (mut inputs, mut moves, mut targets) = <(Lists, Lists, Targets)>::default();
        let briefings = examples.iter().flat_map(|example| example.briefing);
        let briefings = briefings.map(|input| input as f32 * WEIGHT_ONE as f32 / SUM_ONE);
        let briefings = briefings.collect();
        for example in examples {
            let active = example.inputs.into_iter().map(u32::from);
            inputs.push(active.chain([layout.inputs as u32]));
            if !example.policy.is_empty() {
                moves.push(example.move_rows.into_iter().map(u32::from));
            }
            targets.add(example.chances, example.policy);
        }
        Self {
            inputs: Arc::new(inputs),
            moves: Arc::new(moves),
            briefings,
            targets,
        }
    }
}

/// The logits of the moves, from the trunk's activations and the table of policy rows.
type PolicyHead = fn(Ops, &Tensor, &Tensor, &Arc<Lists>) -> candle_core::Result<Tensor>;

pub struct Model {
    pub store: Store,
    pub ops: Ops,
    pub device: candle_core::Device,
    layout: Layout,
    head: PolicyHead,
    /// For each input and then the bias, the trained rows that add up to it.
    factors: Arc<Lists>,
    width: usize,
}

fn factors(inputs: usize) -> Lists {
    let mut factors = Lists::default();
    for input in 0..inputs {
        let shared = [
            inputs + input % PLACEMENTS,
            inputs + PLACEMENTS + input / 64,
        ];
        let shared = shared.into_iter().filter(|_| input < MAN_INPUTS);
        factors.push(shared.chain([input]).map(|row| row as u32));
    }
    factors.push([(inputs + SHARED_ROWS) as u32]);
    factors
}

impl Model {
    /// With random weights.
    pub fn new(
        layout: Layout,
        head: PolicyHead,
        width: usize,
        device: Device,
        rng: &mut ChaCha8Rng,
    ) -> Result<Self, TrainError> {
        if !layout.allows(width) {
            return Err(TrainError::Shape(WIDTH_RULE));
        }
        let mut trunk = vec![0.0; layout.inputs * width];
        trunk.extend(uniform(SHARED_ROWS * width, 0.05, rng));
        // The first neuron starts, and tends to stay, at one. It gives each policy row a bias.
        trunk.extend((0..width).map(|neuron| if neuron == 0 { TRUNK_LIMIT } else { 0.2 }));
        let mut store = Store::default();
        store.add(
            &[layout.inputs + SHARED_ROWS + 1, width],
            trunk,
            TRUNK_LIMIT,
        );
        for (shape, reach) in [
            (&[layout.policy_rows, layout.policy_width][..], 0.02),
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
        if layout.is_briefed {
            let silent = vec![0.0; VALUE_HIDDEN * BRIEFING];
            store.add(&[VALUE_HIDDEN, BRIEFING], silent, HEAD_LIMIT);
        }
        let device = graph::open(device)?;
        Ok(Self {
            store,
            ops: if device.is_cpu() {
                Ops::Cpu
            } else {
                Ops::Plain
            },
            device,
            layout,
            head,
            factors: Arc::new(factors(layout.inputs)),
            width,
        })
    }

    pub fn forward(&self, weights: &[Tensor], batch: &Batch) -> candle_core::Result<Logits> {
        let wiring = Wiring {
            factors: Arc::clone(&self.factors),
            inputs: Arc::clone(&batch.inputs),
            read: (batch.moves.count(), self.layout.policy_width),
        };
        let [activations, mut sums] = self.ops.trunk(&weights[0], &weights[2], wiring)?;
        if let Some(of_briefing) = weights.get(6) {
            let shape = (batch.inputs.count(), BRIEFING);
            let briefings = Tensor::from_slice(&batch.briefings, shape, &self.device)?;
            sums = (sums + briefings.matmul(&of_briefing.t()?)?)?;
        }
        let output = Linear::new(weights[4].clone(), Some(weights[5].clone()));
        Ok(Logits {
            outcomes: output.forward(&sums.broadcast_add(&weights[3])?.relu()?)?,
            moves: match batch.moves.count() {
                0 => Tensor::zeros(0, activations.dtype(), &self.device)?,
                _ => (self.head)(self.ops, &activations, &weights[1], &batch.moves)?,
            },
        })
    }

    pub fn logits(&self, batch: &Batch) -> candle_core::Result<Logits> {
        self.forward(&self.store.tensors(&self.device)?, batch)
    }

    /// The loss on a batch, which with a `step` is then learnt from.
    pub fn run(
        &mut self,
        batch: &Batch,
        value_weight: f64,
        step: Option<Step>,
    ) -> Result<Loss, TrainError> {
        let weights = self.store.tensors(&self.device)?;
        let logits = self.forward(&weights, batch)?;
        let (objective, loss) = batch.targets.objective(&logits, value_weight)?;
        if let Some(step) = step {
            self.store.descend(&weights, &objective, step)?;
        }
        Ok(loss)
    }

    pub fn export<C: Contents>(&self, shape: fn(usize) -> C) -> Result<Vec<u8>, TrainError> {
        let Layout {
            inputs,
            policy_rows,
            policy_width,
            is_briefed,
        } = self.layout;
        let (values, width) = (|at: usize| &self.store.0[at].0.values, self.width);
        let trunk = quantised(&self.factors.sum(values(0), width), NEURON_ONE.into());
        let (trunk, bias) = trunk.split_at(inputs * width);
        let [policy, hidden, wdl] = [1, 2, 4].map(|at| quantised(values(at), WEIGHT_ONE as f32));
        let [hidden_bias, wdl_bias] = [3, 5].map(|at| quantised_wide(values(at), SUM_ONE));
        let briefing = is_briefed.then(|| quantised(values(6), WEIGHT_ONE as f32));

        let mut file = Draft::default();
        if let Some(briefing) = &briefing {
            file.add("briefing.weight", &[VALUE_HIDDEN, BRIEFING], briefing)?;
        }
        file.add("trunk.weight", &[inputs, width], trunk)?;
        file.add("trunk.bias", &[width], bias)?;
        file.add("policy.weight", &[policy_rows, policy_width], &policy)?;
        file.add("hidden.weight", &[VALUE_HIDDEN, width], &hidden)?;
        file.add("hidden.bias", &[VALUE_HIDDEN], &hidden_bias)?;
        file.add("wdl.weight", &[3, VALUE_HIDDEN], &wdl)?;
        file.add("wdl.bias", &[3], &wdl_bias)?;
        Ok(file.finish(&shape(width))?)
    }

    /// A narrower net fills the first neurons. The others stay as they are, and at first nothing reads them,
    /// nor a briefing that the file lacks.
    pub fn import(&mut self, file: &[u8]) -> Result<(), TrainError> {
        let Layout {
            inputs,
            policy_rows,
            policy_width,
            ..
        } = self.layout;
        let (tensors, stored) = (container::tensors(file)?, StoredNet::of(file)?);
        let width = stored.width();
        let (neuron_one, one) = (NEURON_ONE.into(), WEIGHT_ONE as f32);
        let mut trunk = tensors.floats::<i16>("trunk.weight", &[inputs, width], neuron_one)?;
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
        trunk.resize((inputs + SHARED_ROWS) * width, 0.0);
        trunk.extend(tensors.floats::<i16>("trunk.bias", &[width], neuron_one)?);
        let widened = |narrow: Vec<f32>, mut wide: Vec<f32>| {
            for (wide, narrow) in wide.chunks_mut(self.width).zip(narrow.chunks(width)) {
                wide.iter_mut()
                    .zip(narrow)
                    .for_each(|(wide, narrow)| *wide = *narrow);
            }
            wide
        };
        let hidden = tensors.floats::<i16>("hidden.weight", &[VALUE_HIDDEN, width], one)?;
        let mut values = vec![
            widened(trunk, self.store.0[0].0.values.clone()),
            tensors.floats::<i16>("policy.weight", &[policy_rows, policy_width], one)?,
            widened(hidden, vec![0.0; VALUE_HIDDEN * self.width]),
            tensors.floats::<i32>("hidden.bias", &[VALUE_HIDDEN], SUM_ONE)?,
            tensors.floats::<i16>("wdl.weight", &[3, VALUE_HIDDEN], one)?,
            tensors.floats::<i32>("wdl.bias", &[3], SUM_ONE)?,
        ];
        if let StoredNet::Briefed(_) = stored {
            values.push(tensors.floats::<i16>(
                "briefing.weight",
                &[VALUE_HIDDEN, BRIEFING],
                one,
            )?);
        }
        for (parameter, values) in self.store.parameters().into_iter().zip(values) {
            parameter.values = values;
        }
        Ok(())
    }
}
