//! The plain Candle graph. It runs on any device, in 32-bit floats.

use candle_core::{D, Device, Result, Tensor};
use candle_nn::ops;

use super::input::{PLANES, Planes};
use super::model::{Layer, Operation, Program, Step, Value};
use super::policy::PolicyFormat;
use super::session::Batch;
use crate::kernels::SQUARES;
use crate::kernels::activation::{Activation, SELU_ALPHA, SELU_SCALE};

/// A model's weights on a device.
pub struct Graph {
    program: Program,
    /// Weights as `[output][input]`, and the bias.
    layers: Vec<(Tensor, Tensor)>,
    /// For each step, the results that nothing after it reads.
    spent: Vec<Vec<usize>>,
    device: Device,
}

/// The results so far, each `[position][row][column]`.
struct Results(Vec<Option<Tensor>>);

impl Results {
    fn get(&self, value: Value) -> Result<Tensor> {
        match &self.0[value.step] {
            Some(tensor) => tensor.reshape(((), value.rows, value.columns)),
            None => candle_core::bail!("a result was dropped before its last use"),
        }
    }

    fn add(&self, tensor: Tensor, other: Option<Value>) -> Result<Tensor> {
        match other {
            Some(other) => &tensor + self.get(other)?.reshape(tensor.shape())?,
            None => Ok(tensor),
        }
    }
}

impl Graph {
    pub fn new(program: &Program, layers: &[Layer], device: Device) -> Result<Self> {
        let upload = |values: &[f32]| Tensor::new(values, &device);
        let layers = layers.iter().map(|layer| {
            let weights = upload(&layer.weights)?.reshape((layer.outputs(), layer.inputs()))?;
            Ok((weights, upload(&layer.bias)?))
        });
        Ok(Self {
            program: program.clone(),
            layers: layers.collect::<Result<_>>()?,
            spent: program.spent_after_each_step(),
            device,
        })
    }

    /// Queues the whole pass on the device, without waiting for it.
    pub fn forward(&self, batch: &Batch) -> Result<Tensor> {
        let planes = self.upload(&batch.planes)?;
        let slots = Tensor::new(batch.slots.as_slice(), &self.device)?;
        let mut results = Results(Vec::new());
        for (step, spent) in self.program.steps.iter().zip(&self.spent) {
            let result = self.compute(step, &planes, &results)?;
            results.0.push(Some(activate(result, step.activation)?));
            for &earlier in spent {
                results.0[earlier] = None;
            }
        }
        let mut parts = Vec::new();
        for value in [self.program.value]
            .into_iter()
            .chain(self.program.moves_left)
        {
            parts.push(results.get(value)?.flatten_all()?);
        }
        if !batch.slots.is_empty() {
            parts.push(
                self.policy(&results)?
                    .flatten_all()?
                    .index_select(&slots, 0)?,
            );
        }
        Tensor::cat(&parts, 0)
    }

    fn upload(&self, batch: &[Planes]) -> Result<Tensor> {
        let mut boards = vec![0.0; batch.len() * SQUARES * PLANES];
        for (planes, board) in batch.iter().zip(boards.chunks_mut(SQUARES * PLANES)) {
            planes.expand(board);
        }
        Tensor::from_vec(boards, (batch.len(), SQUARES, PLANES), &self.device)
    }

    fn compute(&self, step: &Step, planes: &Tensor, results: &Results) -> Result<Tensor> {
        let Value { rows, columns, .. } = step.output;
        match step.operation {
            Operation::Planes => planes.narrow(2, 0, columns)?.contiguous(),
            Operation::Stem { layer } => self.dense(&patches(planes)?, layer),
            Operation::Convolution { input, layer, skip } => {
                results.add(self.dense(&patches(&results.get(input)?)?, layer)?, skip)
            }
            Operation::Dense { input, layer, skip } => {
                results.add(self.dense(&results.get(input)?, layer)?, skip)
            }
            Operation::Mean { input } => results.get(input)?.mean_keepdim(1),
            Operation::Excite { input, gates, skip } => {
                let gates = results.get(gates)?;
                let scales = ops::sigmoid(&gates.narrow(2, 0, columns)?.contiguous()?)?;
                let scaled = results.get(input)?.broadcast_mul(&scales)?;
                scaled.broadcast_add(&gates.narrow(2, columns, columns)?)? + results.get(skip)?
            }
            Operation::Normalize {
                input,
                layer,
                epsilon,
            } => {
                let (scales, shifts) = &self.layers[layer];
                ops::layer_norm(
                    &results.get(input)?,
                    &scales.flatten_all()?,
                    shifts,
                    epsilon,
                )
            }
            Operation::Gate { input, layer } => {
                let (scales, shifts) = &self.layers[layer];
                let scaled = results
                    .get(input)?
                    .broadcast_mul(&scales.reshape((rows, columns))?)?;
                scaled.broadcast_add(&shifts.reshape((rows, columns))?)
            }
            Operation::Attend { input, heads, bias } => {
                let input =
                    results
                        .get(input)?
                        .reshape(((), SQUARES, 3 * heads, columns / heads))?;
                let part = |index| {
                    input
                        .narrow(2, index * heads, heads)?
                        .transpose(1, 2)?
                        .contiguous()
                };
                let scores = results.add(part(0)?.matmul(&part(1)?.t()?)?, bias)?;
                let mixed = ops::softmax_last_dim(&scores)?.matmul(&part(2)?)?;
                mixed.transpose(1, 2)?.reshape(((), rows, columns))
            }
        }
    }

    fn dense(&self, input: &Tensor, layer: usize) -> Result<Tensor> {
        let (weights, bias) = &self.layers[layer];
        let (positions, rows, _) = input.dims3()?;
        let product = input.flatten_to(1)?.matmul(&weights.t()?)?;
        product.broadcast_add(bias)?.reshape((positions, rows, ()))
    }

    /// The logits of every slot.
    fn policy(&self, results: &Results) -> Result<Tensor> {
        let policy = self.program.policy;
        let input = results.get(policy.input)?;
        match policy.format {
            PolicyFormat::Dense => self.dense(&input, policy.layer),
            PolicyFormat::Convolution => self.dense(&patches(&input)?, policy.layer),
            PolicyFormat::Attention => {
                let depth = policy.input.columns / 2;
                let queries = input.narrow(2, 0, depth)?.contiguous()?;
                let keys = input.narrow(2, depth, depth)?.contiguous()?;
                let plain = queries.matmul(&keys.t()?)?.unsqueeze(1)?;
                plain.broadcast_add(&self.dense(&keys, policy.layer)?.t()?.unsqueeze(2)?)
            }
        }
    }
}

/// Puts each square's nine neighbours side by side, so that a convolution is one matrix product.
fn patches(boards: &Tensor) -> Result<Tensor> {
    let (positions, _, channels) = boards.dims3()?;
    let grid = boards.reshape((positions, 8, 8, channels))?;
    let bordered = grid.pad_with_zeros(1, 1, 1)?.pad_with_zeros(2, 1, 1)?;
    let taps = (0..9).map(|tap| {
        bordered
            .narrow(1, tap / 3, 8)?
            .narrow(2, tap % 3, 8)?
            .contiguous()
    });
    Tensor::cat(&taps.collect::<Result<Vec<_>>>()?, D::Minus1)?.reshape((positions, SQUARES, ()))
}

fn activate(x: Tensor, activation: Activation) -> Result<Tensor> {
    match activation {
        Activation::Identity => Ok(x),
        Activation::Relu => x.relu(),
        Activation::SquaredRelu => x.relu()?.sqr(),
        Activation::Mish => ops::mish(&x),
        Activation::Selu => x.elu(f64::from(SELU_ALPHA))? * f64::from(SELU_SCALE),
        Activation::Sigmoid => ops::sigmoid(&x),
        Activation::Swish => x.silu(),
        Activation::Tanh => x.tanh(),
    }
}
