//! The layered shape's hidden layers in training, for one output bucket.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use rand_chacha::ChaCha8Rng;

use super::pairs::Second;
use crate::nnue::own::layered::{SECOND, THIRD};
use crate::train::adam::uniform;
use crate::train::{Parameter, vector};

/// Lets the output reach a queen's worth, with weights that learn at the others' rate.
pub const OUTPUT_GAIN: f32 = 4.0;
/// Keeps the engine's sums far inside 32 bits.
const LIMIT: f32 = 4.0;

/// The weights, or their gradients.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Stack {
    pub second_biases: Second,
    pub third: [[f32; THIRD]; 2 * SECOND],
    pub third_biases: [f32; THIRD],
    /// For the second layer's activations, and for the third's.
    pub output: [[f32; THIRD]; 2],
}

/// One sample's way through the layers.
struct Pass {
    /// The second layer's sums, from -1 to 1.
    levels: Second,
    second: [f32; 2 * SECOND],
    third: [f32; THIRD],
}

impl Stack {
    pub fn random(rng: &mut ChaCha8Rng) -> Self {
        let mut stack = Self::zeroed();
        for (numbers, mean, reach) in [
            (&mut stack.second_biases[..], 0.2, 0.2),
            (stack.third.as_flattened_mut(), 0.0, 0.3),
            (&mut stack.third_biases, 0.2, 0.1),
            (stack.output.as_flattened_mut(), 0.0, 0.1),
        ] {
            numbers.fill(mean);
            vector::add(numbers, &uniform(numbers.len(), reach, rng));
        }
        stack
    }

    pub fn numbers(&self) -> &[f32] {
        cast_slice(std::slice::from_ref(self))
    }

    pub fn parameter(&self) -> Parameter {
        Parameter::new(self.numbers().to_vec(), LIMIT)
    }

    pub fn of(parameter: &mut Parameter) -> &mut Self {
        &mut cast_slice_mut(&mut parameter.values)[0]
    }

    #[inline(always)]
    fn pass(&self, sums: &Second) -> Pass {
        let (mut levels, mut second) = (*sums, [0.0; 2 * SECOND]);
        for (at, level) in levels.iter_mut().enumerate() {
            *level = (*level + self.second_biases[at]).clamp(-1.0, 1.0);
            (second[at], second[SECOND + at]) = (level.max(0.0), *level * *level);
        }
        let mut third = self.third_biases;
        for (weights, activation) in self.third.iter().zip(second) {
            vector::add_scaled(&mut third, weights, activation);
        }
        for neuron in &mut third {
            *neuron = neuron.clamp(0.0, 1.0);
        }
        Pass {
            levels,
            second,
            third,
        }
    }

    #[inline(always)]
    pub fn output(&self, sums: &Second) -> f32 {
        let (pass, [of_second, of_third]) = (self.pass(sums), &self.output);
        OUTPUT_GAIN * (vector::dot(&pass.second, of_second) + vector::dot(&pass.third, of_third))
    }

    /// Adds to the weights' gradient, and returns that of the sums.
    #[inline(always)]
    pub fn backward(&self, sums: &Second, slope: f32, gradient: &mut Self) -> Second {
        let (pass, slope) = (self.pass(sums), OUTPUT_GAIN * slope);
        vector::add_scaled(&mut gradient.output[0], &pass.second, slope);
        vector::add_scaled(&mut gradient.output[1], &pass.third, slope);

        let mut of_third = self.output[1];
        for (passed, neuron) in of_third.iter_mut().zip(pass.third) {
            *passed *= if neuron > 0.0 && neuron < 1.0 {
                slope
            } else {
                0.0
            };
        }
        vector::add(&mut gradient.third_biases, &of_third);
        let mut of_second = self.output[0];
        for (at, passed) in of_second.iter_mut().enumerate() {
            *passed = slope * *passed + vector::dot(&self.third[at], &of_third);
            vector::add_scaled(&mut gradient.third[at], &of_third, pass.second[at]);
        }

        let mut of_sums = [0.0; SECOND];
        for (at, level) in pass.levels.into_iter().enumerate() {
            let plain = if level > 0.0 { of_second[at] } else { 0.0 };
            let both = plain + 2.0 * level * of_second[SECOND + at];
            of_sums[at] = if level.abs() < 1.0 { both } else { 0.0 };
        }
        vector::add(&mut gradient.second_biases, &of_sums);
        of_sums
    }
}
