//! The forward and backward passes over a few neurons of the first layer at a time.
//!
//! A tile's weights stay in cache for a whole batch. Tiles share nothing, so threads take one each
//! and the result does not depend on how many there are.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use super::runs::{Batch, Change, RUN_PLIES};
use crate::nnue::own::{BUCKET_INPUTS, OUTPUT_BUCKETS};
use crate::simd::vectorised;
use crate::train::{Parameter, Step, vector};

pub const NEURONS: usize = 64;
/// An output bucket, and whether the side is to move.
pub const CASES: usize = 2 * OUTPUT_BUCKETS;

/// A tile's sums, and how they reach the next layer. A row of weights has the same type.
pub trait Head: Pod + Send + Sync {
    /// The next layer's sums for one sample.
    type Next: Pod + Send + Sync;
    /// The rows that the next layer's weights take up, in each of the [`CASES`].
    const WEIGHT_ROWS: usize = 1;

    /// Turns a trained weight into the one that is used.
    #[inline(always)]
    fn settle(weight: f32) -> f32 {
        weight
    }

    /// Adds the sums' part to the next layer.
    fn forward(&self, weights: &[Self], case: u8, next: &mut Self::Next);

    /// Adds the gradients of the sums and of the weights, given the next layer's.
    fn backward(&self, weights: &[Self], case: u8, slope: &Self::Next, gradients: Gradients<Self>);
}

pub struct Gradients<'a, H> {
    pub sums: &'a mut H,
    pub weights: &'a mut [H],
    /// One sample's share of the loss.
    pub share: f32,
}

#[inline(always)]
fn lanes<H: Head>(row: &H) -> &[f32] {
    cast_slice(std::slice::from_ref(row))
}

#[inline(always)]
fn lanes_mut<H: Head>(row: &mut H) -> &mut [f32] {
    cast_slice_mut(std::slice::from_mut(row))
}

#[inline(always)]
fn add<H: Head>(sum: &mut H, term: &H) {
    vector::add(lanes_mut(sum), lanes(term));
}

#[inline(always)]
fn subtract<H: Head>(sum: &mut H, term: &H) {
    for (sum, term) in lanes_mut(sum).iter_mut().zip(lanes(term)) {
        *sum -= term;
    }
}

/// A tile's rows in their order, as numbers or in any other form.
pub struct Sections<T> {
    /// One for each input.
    pub inputs: T,
    /// One for each man, which all king buckets share so that rare ones learn from the others.
    pub shared: T,
    pub bias: T,
    /// The next layer's weights.
    pub next: T,
}

pub struct Tile<H> {
    pub parameter: Parameter,
    inputs: usize,
    /// The parameter as it is used, with the shared rows added to every bucket's.
    rows: Vec<H>,
    gradient: Vec<H>,
}

impl<H: Head> Tile<H> {
    /// With every weight zero.
    pub fn new(inputs: usize, limit: f32) -> Self {
        let rows = vec![H::zeroed(); inputs + BUCKET_INPUTS + 1 + CASES * H::WEIGHT_ROWS];
        Self {
            parameter: Parameter::new(cast_slice(&rows).to_vec(), limit),
            inputs,
            gradient: rows.clone(),
            rows,
        }
    }

    /// The trained weights.
    pub fn values(&mut self) -> Sections<&mut [f32]> {
        let width = size_of::<H>() / size_of::<f32>();
        let (inputs, rest) = self.parameter.values.split_at_mut(self.inputs * width);
        let (shared, rest) = rest.split_at_mut(BUCKET_INPUTS * width);
        let (bias, next) = rest.split_at_mut(width);
        Sections {
            inputs,
            shared,
            bias,
            next,
        }
    }

    /// Moves what the king buckets have in common to the shared rows, whatever those held.
    pub fn share_out(&mut self) {
        let Sections { inputs, shared, .. } = self.values();
        let share = shared.len() as f32 / inputs.len() as f32;
        shared.fill(0.0);
        for bucket in inputs.chunks(shared.len()) {
            vector::add_scaled(shared, bucket, share);
        }
        for bucket in inputs.chunks_mut(shared.len()) {
            vector::add_scaled(bucket, shared, -1.0);
        }
    }

    /// The weights as they are used, which need no shared rows.
    pub fn settled(&mut self) -> Sections<&[f32]> {
        self.fold();
        let (inputs, rest) = self.rows.split_at(self.inputs);
        let (bias, next) = rest[BUCKET_INPUTS..].split_at(1);
        Sections {
            inputs: cast_slice(inputs),
            shared: &[],
            bias: cast_slice(bias),
            next: cast_slice(next),
        }
    }

    /// Brings the rows up to date with the parameter.
    fn fold(&mut self) {
        let width = size_of::<H>() / size_of::<f32>();
        let (bucket_length, split) = (BUCKET_INPUTS * width, self.inputs * width);
        let (values, other_values) = self.parameter.values.split_at(split);
        let (used, other_used) = cast_slice_mut::<_, f32>(&mut self.rows).split_at_mut(split);
        vectorised(
            #[inline(always)]
            || {
                for (used, values) in used
                    .chunks_mut(bucket_length)
                    .zip(values.chunks(bucket_length))
                {
                    for ((used, own), shared) in used.iter_mut().zip(values).zip(other_values) {
                        *used = H::settle(own + shared);
                    }
                }
                for (used, &value) in other_used.iter_mut().zip(other_values) {
                    *used = H::settle(value);
                }
            },
        );
    }

    #[inline(always)]
    fn bias_row(&self) -> usize {
        self.inputs + BUCKET_INPUTS
    }

    #[inline(always)]
    fn weight_rows(&self, change: &Change) -> std::ops::Range<usize> {
        let first = self.bias_row() + 1 + usize::from(change.case) * H::WEIGHT_ROWS;
        first..first + H::WEIGHT_ROWS
    }

    #[inline(always)]
    fn advance(&self, batch: &Batch, change: &Change, mut sums: H) -> H {
        let (on, off) = batch.inputs(change);
        for &input in on {
            add(&mut sums, &self.rows[usize::from(input)]);
        }
        for &input in off {
            subtract(&mut sums, &self.rows[usize::from(input)]);
        }
        sums
    }

    /// The tile's part of the next layer's sums, for each sample.
    pub fn forward(&mut self, batch: &Batch) -> Vec<H::Next> {
        self.fold();
        let mut parts = vec![H::Next::zeroed(); batch.targets.len()];
        vectorised(
            #[inline(always)]
            || {
                for chain in batch.chains() {
                    let mut sums = self.rows[self.bias_row()];
                    for change in chain {
                        sums = self.advance(batch, change, sums);
                        let weights = &self.rows[self.weight_rows(change)];
                        sums.forward(weights, change.case, &mut parts[change.sample as usize]);
                    }
                }
            },
        );
        parts
    }

    /// Moves the weights, given the gradient of the next layer's sums, after [`Tile::forward`].
    pub fn learn(&mut self, batch: &Batch, slopes: &[H::Next], step: Step) {
        self.gradient.fill(H::zeroed());
        let mut sums = [H::zeroed(); RUN_PLIES];
        vectorised(
            #[inline(always)]
            || {
                for chain in batch.chains() {
                    // Summing again is cheaper than fetching the forward pass's sums from memory.
                    let mut running = self.rows[self.bias_row()];
                    for (sums, change) in sums.iter_mut().zip(chain) {
                        running = self.advance(batch, change, running);
                        *sums = running;
                    }
                    self.backward_along(batch, chain, &sums, slopes);
                }
                let (buckets, shared) = self.gradient.split_at_mut(self.inputs);
                for bucket in buckets.chunks(BUCKET_INPUTS) {
                    for (shared, row) in shared.iter_mut().zip(bucket) {
                        add(shared, row);
                    }
                }
            },
        );
        self.parameter.update(cast_slice(&self.gradient), step);
    }

    /// An input that is turned on takes part in every later sample, until it is turned off.
    #[inline(always)]
    fn backward_along(&mut self, batch: &Batch, chain: &[Change], sums: &[H], slopes: &[H::Next]) {
        let (mut from_here_on, share) = (H::zeroed(), (slopes.len() as f32).recip());
        for (change, sums) in chain.iter().zip(sums).rev() {
            let rows = self.weight_rows(change);
            let gradients = Gradients {
                sums: &mut from_here_on,
                weights: &mut self.gradient[rows.clone()],
                share,
            };
            let slope = &slopes[change.sample as usize];
            sums.backward(&self.rows[rows], change.case, slope, gradients);
            let (on, off) = batch.inputs(change);
            for &input in on {
                add(&mut self.gradient[usize::from(input)], &from_here_on);
            }
            for &input in off {
                subtract(&mut self.gradient[usize::from(input)], &from_here_on);
            }
        }
        let bias_row = self.bias_row();
        add(&mut self.gradient[bias_row], &from_here_on);
    }
}
