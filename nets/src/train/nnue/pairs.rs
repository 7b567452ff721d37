//! The layered shape's first layer in training: products of two neurons, most of them zero.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use super::tile::{Gradients, Head, NEURONS};
use crate::nnue::own::layered::{BYTE_ONE, NEURON_BITS, SECOND};
use crate::train::vector;

pub const PAIRS: usize = NEURONS / 2;
pub const BYTE_LIMIT: f32 = i8::MAX as f32 / BYTE_ONE as f32;
const CEILING: f32 = 1.0 - 1.0 / (1 << NEURON_BITS) as f32;
/// What a product of one adds to the loss. The engine skips those that are zero.
const ACTIVITY_COST: f32 = 4e-6;

pub type Second = [f32; SECOND];

/// Neurons, and then their partners. With `ROUNDS` all numbers are those that the engine will have,
/// and gradients pass as if they were not; without, the gradients are the loss's own.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Pairs<const ROUNDS: bool>(Halves);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Halves([[f32; PAIRS]; 2]);

impl<const ROUNDS: bool> Pairs<ROUNDS> {
    #[inline(always)]
    fn clipped(&self) -> [[f32; PAIRS]; 2] {
        let mut clipped = self.0.0;
        for neuron in clipped.as_flattened_mut() {
            *neuron = neuron.clamp(0.0, CEILING);
        }
        clipped
    }

    #[inline(always)]
    fn products([mut products, partners]: [[f32; PAIRS]; 2]) -> [f32; PAIRS] {
        for (product, partner) in products.iter_mut().zip(partners) {
            *product *= partner;
            if ROUNDS {
                *product = (*product * BYTE_ONE as f32).floor() / BYTE_ONE as f32;
            }
        }
        products
    }
}

/// The places of the numbers above zero.
#[inline(always)]
fn positive(numbers: &[f32; PAIRS]) -> impl Iterator<Item = usize> + use<> {
    let mut mask = 0_u32;
    for (place, &number) in numbers.iter().enumerate() {
        mask |= u32::from(number > 0.0) << place;
    }
    std::iter::from_fn(move || {
        let place = (mask != 0).then_some(mask.trailing_zeros() as usize % PAIRS);
        mask &= mask.wrapping_sub(1);
        place
    })
}

impl<const ROUNDS: bool> Head for Pairs<ROUNDS> {
    type Next = Second;
    const WEIGHT_ROWS: usize = PAIRS * SECOND / NEURONS;

    #[inline(always)]
    fn settle(weight: f32) -> f32 {
        let bounded = weight.clamp(-BYTE_LIMIT, BYTE_LIMIT);
        match ROUNDS {
            true => (bounded * BYTE_ONE as f32).round_ties_even() / BYTE_ONE as f32,
            false => bounded,
        }
    }

    #[inline(always)]
    fn forward(&self, weights: &[Self], _case: u8, next: &mut Second) {
        let weights = &cast_slice::<_, Second>(weights)[..PAIRS];
        let (products, mut sums) = (Self::products(self.clipped()), [0.0; SECOND]);
        for pair in positive(&products) {
            vector::add_scaled(&mut sums, &weights[pair], products[pair]);
        }
        vector::add(next, &sums);
    }

    #[inline(always)]
    fn backward(&self, weights: &[Self], _case: u8, slope: &Second, gradients: Gradients<Self>) {
        let weights = &cast_slice::<_, Second>(weights)[..PAIRS];
        let of_weights = &mut cast_slice_mut::<_, Second>(gradients.weights)[..PAIRS];
        let (clipped, slope) = (self.clipped(), *slope);
        let (products, mut unrounded) = (Self::products(clipped), clipped[0]);
        for (unrounded, partner) in unrounded.iter_mut().zip(clipped[1]) {
            *unrounded *= partner;
        }
        let cost = f32::from(ROUNDS) * ACTIVITY_COST * gradients.share;
        let mut of_products = [0.0; PAIRS];
        for pair in positive(&unrounded) {
            of_products[pair] = vector::dot(&weights[pair], &slope) + cost;
            vector::add_scaled(&mut of_weights[pair], &slope, products[pair]);
        }
        for (half, of_sums) in gradients.sums.0.0.iter_mut().enumerate() {
            for pair in 0..PAIRS {
                let passed = of_products[pair] * clipped[1 - half][pair];
                of_sums[pair] += if clipped[half][pair] < CEILING {
                    passed
                } else {
                    0.0
                };
            }
        }
    }
}
