//! A net in a GPU's memory, and the calls that make up its steps.

use cudarc::driver::CudaSlice;
use half::f16;
use half::vec::HalfFloatVecExt;

use super::Result;
use super::card::{Call, Card, Halves, PACK, Row, Weights};
use crate::kernels::SQUARES;
use crate::kernels::activation::Activation;
use crate::lc0::input::{PLANES, Planes};
use crate::lc0::model::{Buffers, Model, Operation, Program, Step, Value};

/// The positions that the buffers have room for.
pub const CAPACITY: usize = 256;
const TAPS: usize = 9;

pub struct Resident {
    program: Program,
    layers: Vec<Weights>,
    planes: CudaSlice<u8>,
    /// Which of `buffers` has each step's result.
    places: Vec<usize>,
    /// The last two are for the stem's input and for patches.
    buffers: Vec<Halves>,
}

/// A product is added onto its skip where that lies, which saves a pass over both.
fn layout(program: &Program) -> Buffers {
    let mut layout = program.buffers(|operation| match operation {
        Operation::Convolution { skip, .. } | Operation::Dense { skip, .. } => skip,
        _ => None,
    });
    let convolved = program.steps.iter().map(|step| match step.operation {
        Operation::Stem { .. } => SQUARES * PLANES,
        Operation::Convolution { input, .. } => input.size(),
        _ => 1,
    });
    let patches = TAPS * convolved.max().unwrap_or(1);
    layout.sizes.extend([SQUARES * PLANES, patches]);
    layout
}

impl Resident {
    pub fn bytes(model: &Model) -> usize {
        let weights: usize = model.layers.iter().map(|layer| layer.weights.len()).sum();
        let results: usize = layout(&model.program).sizes.iter().sum();
        (weights + CAPACITY * results) * size_of::<f16>()
    }

    pub fn new(card: &Card, model: &Model) -> Result<Self> {
        let upload = |values| -> Result<Halves> {
            let halves = Vec::<f16>::from_f32_slice(values);
            if halves.iter().any(|half| half.is_infinite()) {
                return Err("a weight is too large for 16 bits, so set ExactWeights".into());
            }
            Ok(card.stream.clone_htod(&halves)?)
        };
        let layers = model.layers.iter().map(|layer| {
            let (rows, bias) = (upload(&layer.weights)?, upload(&layer.bias)?);
            Ok(Weights { rows, bias })
        });
        let Buffers { places, sizes } = layout(&model.program);
        let buffers = (sizes.iter()).map(|size| Ok(card.stream.alloc_zeros(CAPACITY * size)?));
        Ok(Self {
            program: model.program.clone(),
            layers: layers.collect::<Result<_>>()?,
            planes: card.stream.alloc_zeros(CAPACITY * size_of::<Planes>())?,
            places,
            buffers: buffers.collect::<Result<_>>()?,
        })
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// At most [`CAPACITY`] positions.
    pub fn take_in(&mut self, card: &Card, planes: &[Planes]) -> Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(planes);
        Ok(card.stream.memcpy_htod(bytes, &mut self.planes)?)
    }

    pub fn address(&self, card: &Card, value: Value) -> u64 {
        card.address(&self.buffers[self.places[value.step]])
    }

    /// The addresses of a layer's weights and bias.
    pub fn layer(&self, card: &Card, layer: usize) -> [u64; 2] {
        let Weights { rows, bias } = &self.layers[layer];
        [card.address(rows), card.address(bias)]
    }

    /// Queues every step, for the first positions that were taken in.
    pub fn queue(&mut self, card: &Card, positions: usize) -> Result<()> {
        let steps = self.program.steps.clone();
        let mut pass = Pass {
            card,
            net: self,
            positions: positions.min(CAPACITY),
        };
        steps.into_iter().try_for_each(|step| pass.step(step))
    }
}

struct Pass<'a> {
    card: &'a Card,
    net: &'a mut Resident,
    positions: usize,
}

impl Pass<'_> {
    fn call(
        &self,
        name: &'static str,
        row: Row,
        addresses: &[u64],
        numbers: &[usize],
    ) -> Result<()> {
        let call = Call {
            name,
            row,
            addresses,
            numbers,
        };
        // SAFETY: the calls below follow the kernels' signatures. A model's shapes have been
        // checked, and each buffer has room for its values at this many positions.
        unsafe { self.card.launch(&call, self.positions) }
    }

    fn buffer(&self, place: usize) -> u64 {
        self.card.address(&self.net.buffers[place])
    }

    fn step(&mut self, step: Step) -> Result<()> {
        let at = |value| self.net.address(self.card, value);
        let (output, activation) = (at(step.output), step.activation as usize);
        let (Value { rows, columns, .. }, size) = (step.output, step.output.size());
        match step.operation {
            Operation::Planes => self.expand(output, columns),
            Operation::Stem { layer } => {
                let planes = self.buffer(self.net.buffers.len() - 2);
                self.expand(planes, PLANES)?;
                let patches = self.patches(planes, PLANES)?;
                self.dense(patches, layer, false, step)
            }
            Operation::Convolution { input, layer, skip } => {
                let patches = self.patches(at(input), input.columns)?;
                self.dense(patches, layer, skip.is_some(), step)
            }
            Operation::Dense { input, layer, skip } => {
                self.dense(self.net.places[input.step], layer, skip.is_some(), step)
            }
            Operation::Mean { input } => {
                let row = Row::Threads(columns);
                self.call("mean", row, &[at(input), output], &[columns])
            }
            Operation::Excite { input, gates, skip } => {
                let memory = [at(input), at(gates), at(skip), output];
                self.call("excite", Row::Halves(size), &memory, &[columns, activation])
            }
            Operation::Normalize {
                input,
                layer,
                epsilon,
            } => {
                let [scales, shifts] = self.net.layer(self.card, layer);
                let memory = [at(input), scales, shifts, output];
                let numbers = [rows, columns, epsilon.to_bits() as usize];
                self.call("normalize", Row::Warps(rows), &memory, &numbers)
            }
            Operation::Gate { input, layer } => {
                let [scales, shifts] = self.net.layer(self.card, layer);
                let memory = [at(input), scales, shifts, output];
                self.call("gate", Row::Halves(size), &memory, &[size, activation])
            }
            Operation::Attend { input, heads, bias } => {
                let memory = [at(input), bias.map_or(0, at), output];
                self.call("attend", Row::Blocks(heads), &memory, &[columns / heads])
            }
        }
    }

    fn expand(&self, output: u64, columns: usize) -> Result<()> {
        let memory = [self.card.address(&self.net.planes), output];
        self.call(
            "expand",
            Row::Halves(SQUARES * columns),
            &memory,
            &[columns],
        )
    }

    /// Returns their place among the buffers.
    fn patches(&self, input: u64, columns: usize) -> Result<usize> {
        let place = self.net.buffers.len() - 1;
        let row = Row::Halves(TAPS * SQUARES * columns);
        self.call("patches", row, &[input, self.buffer(place)], &[columns])?;
        Ok(place)
    }

    fn dense(&mut self, input: usize, layer: usize, adds: bool, step: Step) -> Result<()> {
        let (Value { rows, columns, .. }, size) = (step.output, step.output.size());
        let (output, weights) = (self.net.places[step.output.step], &self.net.layers[layer]);
        let inputs = weights.rows.len() / columns;
        let mut rectifies = false;
        if inputs.is_multiple_of(PACK) && columns.is_multiple_of(PACK) {
            rectifies = step.activation == Activation::Relu;
            let [input, output] = self.net.buffers.get_disjoint_mut([input, output])?;
            let rows = self.positions * rows;
            (self.card).multiply((input, output), rows, weights, (adds, rectifies))?;
        } else {
            let [weights, bias] = self.net.layer(self.card, layer);
            let memory = [self.buffer(input), weights, bias, self.buffer(output)];
            let numbers = [rows, inputs, columns, usize::from(adds)];
            self.call("ragged_dense", Row::Warps(size), &memory, &numbers)?;
        }
        if rectifies || step.activation == Activation::Identity {
            return Ok(());
        }
        let numbers = [size, step.activation as usize];
        self.call(
            "activate",
            Row::Halves(size),
            &[self.buffer(output)],
            &numbers,
        )
    }
}
