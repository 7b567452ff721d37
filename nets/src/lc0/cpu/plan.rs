//! Packs a model's weights and lays out its working space, once for all threads.

use std::ops::Range;

use engine_core::Pages;

use super::form::Form;
use super::zeroed;
use crate::kernels::narrow::dense;
use crate::kernels::{LINE, attention, stem, winograd};
use crate::lc0::error::Result;
use crate::lc0::model::{Buffers, Layer, Operation, Program, Step};
use crate::simd::Simd;

/// The numbers that a whole net computes in.
pub struct Forms {
    pub layers: Vec<Form>,
    /// Where the processor and the shape of the heads allow it.
    pub attends_in_bf16: bool,
}

impl Forms {
    pub fn exact(layers: &[Layer]) -> Self {
        Self {
            layers: vec![Form::Floats; layers.len()],
            attends_in_bf16: false,
        }
    }
}

/// A model made ready for one instruction set.
pub struct Plan<S> {
    pub simd: S,
    pub program: Program,
    pub forms: Forms,
    /// The most positions that go through the net together.
    pub group: usize,
    /// The smallest batch that runs at about full speed.
    pub preferred_batch: usize,
    /// Where each step's result starts in the working space.
    pub results: Vec<usize>,
    /// The floats for all results, and for the kernels' own use after them.
    pub results_length: usize,
    pub scratch_length: usize,
    /// All layers, in the order of their use.
    packed: Pages<f32>,
    /// Each layer's weights and bias within `packed`.
    layers: Vec<[Range<usize>; 2]>,
}

impl<S: Simd> Plan<S> {
    pub fn new(simd: S, program: &Program, layers: &[Layer], forms: Forms) -> Result<Self> {
        let mut end = 0;
        let mut reserve = |length: usize| {
            let start = end;
            end += length.next_multiple_of(LINE);
            start..start + length
        };
        let places: Vec<_> = layers
            .iter()
            .zip(&forms.layers)
            .map(|(layer, form)| {
                [form.packed_length::<S>(layer), layer.outputs()].map(&mut reserve)
            })
            .collect();
        let mut packed = zeroed(end)?;
        for ((layer, form), [weights, bias]) in
            layers.iter().zip(&forms.layers).zip(places.iter().cloned())
        {
            form.pack::<S>(layer, &mut packed[weights]);
            packed[bias].copy_from_slice(&layer.bias);
        }
        let (group, preferred_batch) = batch_sizes(program, end);
        let (results, results_length) = place_results(program, group);
        let scratch = program.steps.iter().map(|step| scratch_length(step, group));
        Ok(Self {
            simd,
            group,
            preferred_batch,
            results,
            results_length,
            scratch_length: scratch.max().unwrap_or(0),
            program: program.clone(),
            forms,
            packed,
            layers: places,
        })
    }

    /// The floats of one thread's working space.
    pub fn space_length(&self) -> usize {
        self.results_length + self.scratch_length
    }

    /// A layer's packed weights and its bias.
    pub fn layer(&self, layer: usize) -> (&[f32], &[f32]) {
        let [weights, bias] = self.layers[layer].clone();
        (&self.packed[weights], &self.packed[bias])
    }
}

/// The group size and the preferred batch. A larger group reads the weights less often, and a
/// smaller one keeps its results in the cache. Winograd uses a weight only four times a position,
/// so a ResNet that outgrows the cache needs many positions to hide the reading.
fn batch_sizes(program: &Program, weights: usize) -> (usize, usize) {
    const CACHED_WEIGHTS: usize = 4 << 20;
    let is_resnet = |step: &Step| matches!(step.operation, Operation::Stem { .. });
    if weights > CACHED_WEIGHTS && program.steps.iter().any(is_resnet) {
        (16, 12)
    } else {
        (8, 4)
    }
}

/// Where each result starts, and where the last buffer ends.
fn place_results(program: &Program, group: usize) -> (Vec<usize>, usize) {
    let Buffers { places, sizes } = program.buffers(|_| None);
    let lengths = sizes
        .iter()
        .map(|size| (size * group).next_multiple_of(LINE));
    let start = |place| lengths.clone().take(place).sum();
    (places.into_iter().map(start).collect(), start(sizes.len()))
}

fn scratch_length(step: &Step, group: usize) -> usize {
    let columns = step.output.columns;
    match step.operation {
        Operation::Stem { .. } => stem::scratch_length(columns),
        Operation::Convolution { input, .. } => {
            winograd::scratch_length(group, input.columns, columns)
        }
        Operation::Attend { heads, .. } => attention::scratch_length(columns / heads),
        Operation::Dense { input, .. } => dense::scratch_length(input.columns),
        Operation::Excite { .. } => columns,
        _ => 0,
    }
}
