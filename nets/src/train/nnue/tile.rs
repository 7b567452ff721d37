//! The forward and backward passes over a few neurons at a time.
//!
//! A tile's weights stay in cache for a whole batch. Tiles share nothing, so threads take one each
//! and the result does not depend on how many there are.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use super::runs::{Batch, Change, RUN_PLIES};
use crate::nnue::own::{BUCKET_INPUTS, INPUTS, OUTPUT_BUCKETS};
use crate::simd::vectorised;
use crate::train::Parameter;

/// A tile's rows: one for each input; one for each man, which all king buckets share so that rare
/// ones learn from the others; the bias; and the output weights.
pub const SHARED_ROW: usize = INPUTS;
pub const BIAS_ROW: usize = SHARED_ROW + BUCKET_INPUTS;
pub const OUTPUT_ROW: usize = BIAS_ROW + 1;
pub const ROWS: usize = OUTPUT_ROW + 2 * OUTPUT_BUCKETS;
pub const NEURONS: usize = 64;

/// How a tile's sums reach the output.
pub trait Head: Pod + Send + Sync {
    fn lanes(&self) -> &[f32];
    fn lanes_mut(&mut self) -> &mut [f32];

    /// What the sums add to the output, for the side that `output_row` names.
    fn output(&self, weights: &Self, output_row: u8) -> f32;

    /// Adds the gradients of the sums and of the output weights, given that of the output.
    fn backward(&self, weights: &Self, output_row: u8, slope: f32, gradients: [&mut Self; 2]);
}

/// Hidden neurons, which are clipped and squared.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Neurons(pub [f32; NEURONS]);

impl Head for Neurons {
    #[inline(always)]
    fn lanes(&self) -> &[f32] {
        &self.0
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [f32] {
        &mut self.0
    }

    #[inline(always)]
    fn output(&self, weights: &Self, _output_row: u8) -> f32 {
        let mut terms = [0.0; NEURONS];
        for (lane, term) in terms.iter_mut().enumerate() {
            let clipped = self.0[lane].clamp(0.0, 1.0);
            *term = clipped * clipped * weights.0[lane];
        }
        crate::train::vector::sum(&terms)
    }

    #[inline(always)]
    fn backward(&self, weights: &Self, _output_row: u8, slope: f32, gradients: [&mut Self; 2]) {
        let [of_sums, of_weights] = gradients;
        for lane in 0..NEURONS {
            let clipped = self.0[lane].clamp(0.0, 1.0);
            let scaled = slope * clipped;
            of_weights.0[lane] += scaled * clipped;
            let passed = 2.0 * scaled * weights.0[lane];
            of_sums.0[lane] += if clipped < 1.0 { passed } else { 0.0 };
        }
    }
}

/// The linear bypass. Its output rows hold the output's biases.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Bypass(pub [f32; 1]);

impl Bypass {
    /// The bypass can hold a queen's worth, yet its weights learn at the others' rate.
    pub const GAIN: f32 = 8.0;
}

impl Head for Bypass {
    #[inline(always)]
    fn lanes(&self) -> &[f32] {
        &self.0
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [f32] {
        &mut self.0
    }

    #[inline(always)]
    fn output(&self, weights: &Self, output_row: u8) -> f32 {
        match output_row % 2 {
            0 => Self::GAIN * self.0[0] + weights.0[0],
            _ => -Self::GAIN * self.0[0],
        }
    }

    #[inline(always)]
    fn backward(&self, _weights: &Self, output_row: u8, slope: f32, gradients: [&mut Self; 2]) {
        let [of_sums, of_weights] = gradients;
        let is_mover = f32::from(1 - output_row % 2);
        of_sums.0[0] += (2.0 * is_mover - 1.0) * Self::GAIN * slope;
        of_weights.0[0] += is_mover * slope;
    }
}

#[inline(always)]
fn add<H: Head>(sum: &mut H, term: &H) {
    for (sum, term) in sum.lanes_mut().iter_mut().zip(term.lanes()) {
        *sum += term;
    }
}

#[inline(always)]
fn subtract<H: Head>(sum: &mut H, term: &H) {
    for (sum, term) in sum.lanes_mut().iter_mut().zip(term.lanes()) {
        *sum -= term;
    }
}

pub struct Tile<H> {
    pub parameter: Parameter,
    /// The parameter, aligned, with the shared rows added to every bucket's.
    rows: Vec<H>,
    gradient: Vec<H>,
}

impl<H: Head> Tile<H> {
    pub fn new(parameter: Parameter) -> Self {
        Self {
            parameter,
            rows: vec![H::zeroed(); ROWS],
            gradient: vec![H::zeroed(); ROWS],
        }
    }

    /// Brings the rows up to date with the parameter.
    pub fn fold(&mut self) -> &[H] {
        cast_slice_mut(&mut self.rows).copy_from_slice(&self.parameter.values);
        let (buckets, shared) = self.rows.split_at_mut(SHARED_ROW);
        for bucket in buckets.chunks_mut(BUCKET_INPUTS) {
            bucket
                .iter_mut()
                .zip(&*shared)
                .for_each(|(row, shared)| add(row, shared));
        }
        &self.rows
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

    /// The tile's part of each sample's output.
    pub fn forward(&mut self, batch: &Batch) -> Vec<f32> {
        self.fold();
        let mut outputs = vec![0.0; batch.targets.len()];
        vectorised(
            #[inline(always)]
            || {
                for chain in batch.chains() {
                    let mut sums = self.rows[BIAS_ROW];
                    for change in chain {
                        sums = self.advance(batch, change, sums);
                        let weights = &self.rows[OUTPUT_ROW + usize::from(change.output_row)];
                        outputs[change.sample as usize] += sums.output(weights, change.output_row);
                    }
                }
            },
        );
        outputs
    }

    /// Finds the parameter's gradient from that of each output, after [`Tile::forward`].
    pub fn backward(&mut self, batch: &Batch, slopes: &[f32]) {
        self.gradient.fill(H::zeroed());
        let mut sums = [H::zeroed(); RUN_PLIES];
        vectorised(
            #[inline(always)]
            || {
                for chain in batch.chains() {
                    // Summing again is cheaper than fetching the forward pass's sums from memory.
                    let mut running = self.rows[BIAS_ROW];
                    for (sums, change) in sums.iter_mut().zip(chain) {
                        running = self.advance(batch, change, running);
                        *sums = running;
                    }
                    self.backward_along(batch, chain, &sums, slopes);
                }
            },
        );
        let (buckets, shared) = self.gradient.split_at_mut(SHARED_ROW);
        for bucket in buckets.chunks(BUCKET_INPUTS) {
            shared
                .iter_mut()
                .zip(bucket)
                .for_each(|(shared, row)| add(shared, row));
        }
    }

    /// An input that is turned on takes part in every later sample, until it is turned off.
    #[inline(always)]
    fn backward_along(&mut self, batch: &Batch, chain: &[Change], sums: &[H], slopes: &[f32]) {
        let mut from_here_on = H::zeroed();
        for (change, sums) in chain.iter().zip(sums).rev() {
            let row = OUTPUT_ROW + usize::from(change.output_row);
            let (weights, slope) = (self.rows[row], slopes[change.sample as usize]);
            let mut of_weights = self.gradient[row];
            sums.backward(
                &weights,
                change.output_row,
                slope,
                [&mut from_here_on, &mut of_weights],
            );
            self.gradient[row] = of_weights;
            let (on, off) = batch.inputs(change);
            for &input in on {
                add(&mut self.gradient[usize::from(input)], &from_here_on);
            }
            for &input in off {
                subtract(&mut self.gradient[usize::from(input)], &from_here_on);
            }
        }
        add(&mut self.gradient[BIAS_ROW], &from_here_on);
    }

    /// The parameter, and its gradient after [`Tile::backward`].
    pub fn with_gradient(&mut self) -> (&mut Parameter, &[f32]) {
        (&mut self.parameter, cast_slice(&self.gradient))
    }
}
