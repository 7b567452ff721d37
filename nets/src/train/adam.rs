//! Trainable numbers, and the AdamW rule that moves them.

use rand::Rng;

use crate::simd::vectorised;

const MEAN_DECAY: f32 = 0.9;
const VARIANCE_DECAY: f32 = 0.997;
const WEIGHT_DECAY: f32 = 0.01;
const EPSILON: f32 = 1e-10;
/// Moments of inputs that are seldom active stop decaying here, short of the slow subnormal numbers.
const NEGLIGIBLE: f32 = 1e-30;

/// One update of every weight.
#[derive(Clone, Copy)]
pub struct Step {
    /// From 1.
    pub number: u64,
    /// The learning rate.
    pub rate: f32,
}

/// Weights, with all that the optimiser remembers of them.
pub struct Parameter {
    /// The weights.
    pub values: Vec<f32>,
    /// The running mean of each gradient.
    pub means: Vec<f32>,
    /// The running mean of its square.
    pub variances: Vec<f32>,
    /// The greatest magnitude that quantisation can hold.
    limit: f32,
}

impl Parameter {
    pub(super) fn new(values: Vec<f32>, limit: f32) -> Self {
        Self {
            means: vec![0.0; values.len()],
            variances: vec![0.0; values.len()],
            values,
            limit,
        }
    }

    pub(super) fn update(&mut self, gradient: &[f32], step: Step) {
        let debias = |decay: f32| 1.0 / (1.0 - libm::powf(decay, step.number as f32));
        let (mean_scale, variance_scale) = (debias(MEAN_DECAY), debias(VARIANCE_DECAY));
        let (kept, limit) = (1.0 - step.rate * WEIGHT_DECAY, self.limit);
        let moments = self.means.iter_mut().zip(&mut self.variances);
        let weights = self.values.iter_mut().zip(gradient);
        vectorised(
            #[inline(always)]
            || {
                for ((value, &slope), (mean, variance)) in weights.zip(moments) {
                    let moved = MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * slope;
                    *mean = if moved.abs() < NEGLIGIBLE { 0.0 } else { moved };
                    *variance = VARIANCE_DECAY * *variance
                        + (1.0 - VARIANCE_DECAY) * slope * slope
                        + NEGLIGIBLE;
                    let spread = (*variance * variance_scale).sqrt() + EPSILON;
                    let next = *value * kept - step.rate * mean_scale * *mean / spread;
                    *value = next.clamp(-limit, limit);
                }
            },
        );
    }
}

/// Numbers drawn evenly from `-reach..reach`.
pub(super) fn uniform(count: usize, reach: f32, rng: &mut impl Rng) -> Vec<f32> {
    (0..count)
        .map(|_| reach * rng.random_range(-1.0..1.0_f32))
        .collect()
}
