//! Step 3: fit a net to the labels, in Candle.

use candle_core::{Device, Result, Tensor, Var};
use candle_nn::{AdamW, Linear, Module, Optimizer, ParamsAdamW, loss};
use rand::Rng;
use rand::seq::SliceRandom;

use crate::placement::{INPUTS, Placement};
use crate::solve::Solution;

const WIDTHS: [usize; 5] = [INPUTS, 512, 32, 32, 1];
const EPOCHS: usize = 50;
const BATCH: usize = 256;
const LEARNING_RATE: f64 = 0.005;
/// The label of a draw. The longest win takes 32 plies, so White prefers any win.
const DRAW_PLIES: usize = 40;
/// The plies that an output of 1 stands for. Nets learn best when their numbers are near 1.
const UNIT: f64 = 20.0;

/// Estimates the plies to mate.
pub struct Net {
    layers: Vec<Linear>,
}

impl Net {
    pub fn trained(solution: &Solution, random: &mut impl Rng) -> Result<Self> {
        let (net, variables) = Self::untrained(random)?;
        let settings = ParamsAdamW {
            beta2: 0.99,
            ..Default::default()
        };
        let mut optimiser = AdamW::new(variables, settings)?;

        // Nothing is held out: the aim is to store this table, as there is no position outside it.
        let mut placements = solution.placements().to_vec();
        let label = |&placement: &Placement| solution.plies(placement).unwrap_or(DRAW_PLIES) as f32;
        for epoch in 0..EPOCHS {
            // Large steps find the broad shape, and ever smaller ones the detail.
            optimiser.set_learning_rate(LEARNING_RATE * (EPOCHS - epoch) as f64 / EPOCHS as f64);
            placements.shuffle(random);
            let mut squared_error = 0.0;
            for batch in placements.chunks(BATCH) {
                let labels = Tensor::from_iter(batch.iter().map(label), &Device::Cpu)?;
                let loss = loss::mse(&net.plies(batch)?, &labels)?;
                optimiser.backward_step(&loss)?;
                squared_error += loss.to_scalar::<f32>()? * batch.len() as f32;
            }
            if (epoch + 1) % 5 == 0 {
                let error = (squared_error / placements.len() as f32).sqrt();
                eprintln!(
                    "Epoch {} of {EPOCHS}: RMS error {error:.2} plies",
                    epoch + 1
                );
            }
        }
        Ok(net)
    }

    /// The net, and the variables that training changes in it.
    fn untrained(random: &mut impl Rng) -> Result<(Self, Vec<Var>)> {
        let (mut layers, mut variables) = (Vec::new(), Vec::new());
        for (&inputs, &outputs) in WIDTHS.iter().zip(&WIDTHS[1..]) {
            // He's initialisation, drawn here because Candle's CPU generator cannot be seeded.
            let bound = (6.0 / inputs as f32).sqrt();
            let draws = (0..inputs * outputs).map(|_| random.random_range(-bound..bound));
            let weights = Var::from_vec(draws.collect(), (outputs, inputs), &Device::Cpu)?;
            let biases = Var::from_vec(vec![0.0_f32; outputs], outputs, &Device::Cpu)?;
            layers.push(Linear::new(
                weights.as_tensor().clone(),
                Some(biases.as_tensor().clone()),
            ));
            variables.extend([weights, biases]);
        }
        Ok((Self { layers }, variables))
    }

    /// The forward pass: one estimate for each position.
    pub fn plies(&self, batch: &[Placement]) -> Result<Tensor> {
        let inputs: Vec<_> = batch.iter().map(|placement| placement.inputs()).collect();
        let inputs =
            Tensor::from_vec(inputs.into_flattened(), (batch.len(), INPUTS), &Device::Cpu)?;
        let mut signal = self.layers[0].forward(&inputs)?;
        for layer in &self.layers[1..] {
            signal = layer.forward(&signal.relu()?)?;
        }
        signal.squeeze(1)? * UNIT
    }
}
