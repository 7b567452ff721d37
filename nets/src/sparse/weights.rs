//! The sparse net's integers, and the forward pass over them.

use bytemuck::cast;
use serde::{Deserialize, Serialize};

use super::briefing::{BRIEFING, Briefing};
use super::features::{Features, INPUTS, POLICY_ROWS};
use crate::container::{ContainerError, Contents, Tensors};
use crate::simd::{LANES, Line, QUADS, Simd};

/// The first neurons of the trunk, which the policy reads.
pub const POLICY_WIDTH: usize = 128;
pub const VALUE_HIDDEN: usize = 32;
/// The integers that stand for one in the trunk, and in the weights after it.
pub const NEURON_ONE: i16 = 255;
pub const WEIGHT_ONE: i32 = 1024;
const SQUARE_SHIFT: i32 = 6;
/// What stands for one in a sum of activations times weights.
pub const SUM_ONE: f32 =
    (NEURON_ONE as i32 * NEURON_ONE as i32 * WEIGHT_ONE) as f32 / (1 << SQUARE_SHIFT) as f32;
const BLOCK: usize = POLICY_WIDTH / LANES;

/// The shape that a file declares.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Shape {
    pub width: usize,
}

impl Contents for Shape {
    const KIND: &'static str = "sparse policy/value net";
}

/// That of a net whose value head also reads a [`Briefing`].
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct BriefedShape {
    pub width: usize,
}

impl Contents for BriefedShape {
    const KIND: &'static str = "briefed policy/value net";
}

pub const WIDTH_RULE: &str =
    "width, which must be a multiple of 128 up to 2048, and for a model of people at least 256";

/// The sizes that a kind of net fixes.
#[derive(Clone, Copy)]
pub struct Layout {
    pub inputs: usize,
    pub policy_rows: usize,
    /// A multiple of [`POLICY_WIDTH`].
    pub policy_width: usize,
    pub is_briefed: bool,
}

pub const LAYOUT: Layout = Layout {
    inputs: INPUTS,
    policy_rows: POLICY_ROWS,
    policy_width: POLICY_WIDTH,
    is_briefed: false,
};

pub const BRIEFED_LAYOUT: Layout = Layout {
    is_briefed: true,
    ..LAYOUT
};

impl Layout {
    pub fn allows(self, width: usize) -> bool {
        (self.policy_width..=2048).contains(&width) && width.is_multiple_of(POLICY_WIDTH)
    }
}

pub type Block = [Line; BLOCK];

pub struct Weights {
    trunk_biases: Vec<Block>,
    trunk: Vec<Block>,
    policy: Vec<Block>,
    /// In each policy row.
    policy_blocks: usize,
    value_hidden: Vec<Block>,
    value_hidden_biases: Vec<i32>,
    /// Zero in a net that is not briefed.
    value_briefing: Vec<[i16; BRIEFING]>,
    value_output: Vec<[i16; VALUE_HIDDEN]>,
    value_output_biases: Vec<i32>,
}

#[inline(always)]
fn total<S: Simd>(simd: S, sums: S::Vector) -> i32 {
    let mut total = 0_i32;
    for lane in cast::<_, [i32; QUADS]>(simd.store(sums)) {
        total = total.wrapping_add(lane);
    }
    total
}

#[inline(always)]
fn add<S: Simd>(simd: S, sums: &mut [S::Vector; BLOCK], block: &Block) {
    for (sum, line) in sums.iter_mut().zip(block) {
        *sum = simd.add16(*sum, simd.load(line));
    }
}

#[inline(always)]
pub fn dot<S: Simd>(simd: S, weights: [S::Vector; BLOCK], activations: &Block) -> i32 {
    let mut sums = simd.zero();
    for (weights, line) in weights.into_iter().zip(activations) {
        sums = simd.add32(sums, simd.pair_products(weights, simd.load(line)));
    }
    total(simd, sums)
}

impl Weights {
    pub fn decode(tensors: &Tensors, layout: Layout, width: usize) -> Result<Self, ContainerError> {
        if !layout.allows(width) {
            return Err(ContainerError::Corrupt(WIDTH_RULE.to_owned()));
        }
        let policy_shape = [layout.policy_rows, layout.policy_width];
        Ok(Self {
            trunk_biases: tensors.copy::<i16, _>("trunk.bias", &[width])?,
            trunk: tensors.copy::<i16, _>("trunk.weight", &[layout.inputs, width])?,
            policy: tensors.copy::<i16, _>("policy.weight", &policy_shape)?,
            policy_blocks: layout.policy_width / POLICY_WIDTH,
            value_hidden: tensors.copy::<i16, _>("hidden.weight", &[VALUE_HIDDEN, width])?,
            value_hidden_biases: tensors.copy::<i32, _>("hidden.bias", &[VALUE_HIDDEN])?,
            value_briefing: match layout.is_briefed {
                true => tensors.copy::<i16, _>("briefing.weight", &[VALUE_HIDDEN, BRIEFING])?,
                false => vec![[0; BRIEFING]; VALUE_HIDDEN],
            },
            value_output: tensors.copy::<i16, _>("wdl.weight", &[3, VALUE_HIDDEN])?,
            value_output_biases: tensors.copy::<i32, _>("wdl.bias", &[3])?,
        })
    }

    pub fn width(&self) -> usize {
        self.trunk_biases.len() * POLICY_WIDTH
    }

    /// Only the neurons that the policy reads, and no hidden layer.
    #[cfg(feature = "train")]
    pub fn policy_alone(&self) -> Self {
        let rows = self.trunk.chunks(self.trunk_biases.len());
        Self {
            trunk_biases: self.trunk_biases[..self.policy_blocks].to_vec(),
            trunk: rows
                .flat_map(|row| &row[..self.policy_blocks])
                .copied()
                .collect(),
            policy: self.policy.clone(),
            policy_blocks: self.policy_blocks,
            value_hidden: Vec::new(),
            value_hidden_biases: Vec::new(),
            value_briefing: Vec::new(),
            value_output: self.value_output.clone(),
            value_output_biases: self.value_output_biases.clone(),
        }
    }

    /// Room for the trunk's activations.
    pub fn scratch(&self) -> Vec<Block> {
        self.trunk_biases.clone()
    }

    /// The logits of a win, a draw and a loss, and of each move.
    #[inline(always)]
    pub fn forward<S: Simd>(
        &self,
        simd: S,
        features: &Features,
        briefing: Briefing,
        activations: &mut [Block],
    ) -> ([f32; 3], Vec<f32>) {
        self.activate(simd, &features.inputs, activations);
        let mut logits = Vec::with_capacity(features.moves.len());
        for rows in &features.moves {
            let weights = self.policy_sums(simd, rows, 0);
            logits.push(dot(simd, weights, &activations[0]) as f32 * SUM_ONE.recip());
        }
        (self.value(simd, activations, briefing), logits)
    }

    /// One block of the sum of a move's rows.
    #[inline(always)]
    pub fn policy_sums<S: Simd>(&self, simd: S, rows: &[u16], block: usize) -> [S::Vector; BLOCK] {
        let mut sums = [simd.zero(); BLOCK];
        for &row in rows {
            add(
                simd,
                &mut sums,
                &self.policy[usize::from(row) * self.policy_blocks + block],
            );
        }
        sums
    }

    /// Sums the inputs' rows, then clips and squares each neuron.
    #[inline(always)]
    pub fn activate<S: Simd>(&self, simd: S, inputs: &[u16], activations: &mut [Block]) {
        let blocks = self.trunk_biases.len();
        for (at, block) in activations.iter_mut().enumerate() {
            let mut sums = [simd.zero(); BLOCK];
            add(simd, &mut sums, &self.trunk_biases[at]);
            for &input in inputs {
                add(
                    simd,
                    &mut sums,
                    &self.trunk[usize::from(input) * blocks + at],
                );
            }
            for (line, sum) in block.iter_mut().zip(sums) {
                let clipped = simd.clip16(sum, NEURON_ONE);
                *line = simd.store(simd.shifted_product16(clipped, clipped, SQUARE_SHIFT));
            }
        }
    }

    /// The logits of a win, a draw and a loss.
    #[inline(always)]
    pub fn value<S: Simd>(&self, simd: S, activations: &[Block], briefing: Briefing) -> [f32; 3] {
        let lines = activations.as_flattened();
        let rows = self.value_hidden.as_flattened().chunks_exact(lines.len());
        let mut hidden = [0; VALUE_HIDDEN];
        for ((neuron, row), bias) in hidden.iter_mut().zip(rows).zip(&self.value_hidden_biases) {
            let mut sums = simd.zero();
            for (weights, line) in row.iter().zip(lines) {
                sums = simd.add32(
                    sums,
                    simd.pair_products(simd.load(weights), simd.load(line)),
                );
            }
            *neuron = total(simd, sums).wrapping_add(*bias);
        }
        for (neuron, weights) in hidden.iter_mut().zip(&self.value_briefing) {
            let [score, curve] = [0, 1].map(|at| i32::from(weights[at]) * briefing[at]);
            *neuron = neuron.wrapping_add(score + curve).max(0);
        }
        let mut logits = [0.0; 3];
        for (outcome, logit) in logits.iter_mut().enumerate() {
            let mut sum = i64::from(self.value_output_biases[outcome]) * i64::from(WEIGHT_ONE);
            for (&weight, neuron) in self.value_output[outcome].iter().zip(hidden) {
                sum += i64::from(weight) * i64::from(neuron);
            }
            *logit = sum as f32 / (SUM_ONE * WEIGHT_ONE as f32);
        }
        logits
    }
}
