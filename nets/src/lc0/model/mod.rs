//! The one definition of a net: a list of steps, which each back end runs in its own way.
//!
//! Whatever can be done to the weights beforehand is done here: batch norms and scale factors
//! are folded in, and every tensor is reordered for boards that have a row for each square.

mod buffers;
mod builder;
mod heads;
mod layer;
mod resnet;
mod transformer;

pub use buffers::Buffers;
use builder::Builder;
pub use layer::{Layer, LayerKind};

use super::error::Result;
use super::header::{self, Header};
use super::policy::PolicyFormat;
use super::proto::Net;
use crate::kernels::activation::Activation;
use crate::kernels::{SQUARES, winograd};

/// A step's result: a matrix for each position. The same result may be seen in several shapes.
#[derive(Clone, Copy)]
pub struct Value {
    /// The index of the step.
    pub step: usize,
    pub rows: usize,
    pub columns: usize,
}

impl Value {
    /// The floats for one position.
    pub fn size(self) -> usize {
        self.rows * self.columns
    }

    /// The same numbers in a number of rows that divides them.
    fn with_rows(self, rows: usize) -> Self {
        Self {
            rows,
            columns: self.size() / rows,
            ..self
        }
    }
}

/// A computation. `layer` is an index into [`Model::layers`], and `skip` is added to the result.
/// No later step reads a `skip`.
#[derive(Clone, Copy)]
pub enum Operation {
    /// The first input planes, as many as the result has columns.
    Planes,
    /// A 3x3 convolution of the input planes.
    Stem { layer: usize },
    /// A 3x3 convolution.
    Convolution {
        input: Value,
        layer: usize,
        skip: Option<Value>,
    },
    /// An affine map of each row.
    Dense {
        input: Value,
        layer: usize,
        skip: Option<Value>,
    },
    /// The mean of the rows.
    Mean { input: Value },
    /// Scales each channel by the sigmoid of the first half of `gates`, and adds the second half.
    Excite {
        input: Value,
        gates: Value,
        skip: Value,
    },
    /// Layer normalisation of each row.
    Normalize {
        input: Value,
        layer: usize,
        epsilon: f32,
    },
    /// Scales and shifts every element by its own amount.
    Gate { input: Value, layer: usize },
    /// Self-attention over scaled queries, keys and values, with a bias on each head's scores.
    Attend {
        input: Value,
        heads: usize,
        bias: Option<Value>,
    },
}

impl Operation {
    /// The results that it reads.
    pub fn inputs(self) -> impl Iterator<Item = Value> {
        let inputs = match self {
            Self::Planes | Self::Stem { .. } => [None; 3],
            Self::Mean { input } | Self::Normalize { input, .. } | Self::Gate { input, .. } => {
                [Some(input), None, None]
            }
            Self::Convolution {
                input, skip: other, ..
            }
            | Self::Dense {
                input, skip: other, ..
            }
            | Self::Attend {
                input, bias: other, ..
            } => [Some(input), other, None],
            Self::Excite { input, gates, skip } => [input, gates, skip].map(Some),
        };
        inputs.into_iter().flatten()
    }
}

/// An operation and then an activation, which is the identity unless the operation is a
/// convolution, `Dense`, `Excite` or `Gate`.
#[derive(Clone, Copy)]
pub struct Step {
    pub operation: Operation,
    pub activation: Activation,
    pub output: Value,
}

/// The last layer of the policy head. It is no step, because only legal moves need scoring.
///
/// A dense head's layer has a row for each slot, and a convolutional head's a 3x3 filter for each
/// plane. An attention head's input holds scaled queries and then keys, and its layer has a row to
/// add to the query for each kind of promotion, starting with none.
#[derive(Clone, Copy)]
pub struct Policy {
    pub format: PolicyFormat,
    pub input: Value,
    pub layer: usize,
}

/// The steps, and where their answers are.
#[derive(Clone)]
pub struct Program {
    pub steps: Vec<Step>,
    /// Three logits for win, draw and loss, or one number that still needs its tanh.
    pub value: Value,
    pub moves_left: Option<Value>,
    pub policy: Policy,
}

impl Program {
    /// The arithmetic of one position on the tuned kernels.
    pub fn multiply_adds(&self) -> usize {
        self.steps.iter().map(multiply_adds).sum()
    }

    /// For each step, the earlier steps whose results are not needed after it.
    pub fn spent_after_each_step(&self) -> Vec<Vec<usize>> {
        let mut needed = vec![false; self.steps.len()];
        for output in [self.value, self.policy.input]
            .iter()
            .chain(&self.moves_left)
        {
            needed[output.step] = true;
        }
        let mut spent = vec![Vec::new(); self.steps.len()];
        for (step, spent) in self.steps.iter().zip(&mut spent).rev() {
            for input in step.operation.inputs() {
                if !std::mem::replace(&mut needed[input.step], true) {
                    spent.push(input.step);
                }
            }
        }
        spent
    }
}

/// A net whose shapes have all been checked.
#[derive(Clone)]
pub struct Model {
    pub header: Header,
    pub program: Program,
    pub layers: Vec<Layer>,
    /// The architecture in a few words.
    pub summary: String,
}

impl Model {
    pub fn new(net: Net) -> Result<Self> {
        let (header, weights) = header::interpret(net)?;
        let mut builder = Builder::new(header, &weights);
        let (body, name, depth) = if header.attention_body {
            (
                builder.transformer()?,
                "transformer",
                weights.encoders.len(),
            )
        } else {
            let excited = weights
                .residuals
                .iter()
                .any(|block| block.excitation.is_some());
            let name = if excited { "SE-ResNet" } else { "ResNet" };
            (builder.resnet()?, name, weights.residuals.len())
        };
        let policy = builder.policy_head(body)?;
        let value = builder.value_head(body)?;
        let moves_left = header
            .moves_left
            .then(|| builder.moves_left_head(body))
            .transpose()?;
        let summary = format!(
            "{depth}x{} {name}, {} policy, {} value{}",
            body.columns,
            match header.policy {
                PolicyFormat::Dense => "dense",
                PolicyFormat::Convolution => "convolutional",
                PolicyFormat::Attention => "attention",
            },
            if header.wdl { "WDL" } else { "scalar" },
            if header.moves_left {
                ", moves left"
            } else {
                ""
            },
        );
        let (steps, layers) = builder.finish()?;
        let program = Program {
            steps,
            value,
            moves_left,
            policy,
        };
        Ok(Self {
            header,
            program,
            layers,
            summary,
        })
    }
}

/// The arithmetic of a step on the tuned kernels, for one position.
fn multiply_adds(step: &Step) -> usize {
    /// About how many times the stem adds a filter.
    const STAMPS: usize = 60;
    let Step { output, .. } = *step;
    match step.operation {
        Operation::Stem { .. } => STAMPS * 9 * output.columns,
        Operation::Convolution { input, .. } => {
            winograd::TILES * winograd::POINTS * input.columns * output.columns
        }
        Operation::Dense { input, .. } => input.size() * output.columns,
        Operation::Attend { .. } => 2 * SQUARES * output.size(),
        _ => output.size(),
    }
}
