//! A pass of a net: leaves in, predictions out, with any back end between.

use candle_core::Tensor;
use engine_core::{EvaluatorError, Leaf, Prediction, Wdl};

use super::header::Header;
use super::input::Planes;

/// What a back end is asked.
pub struct Batch {
    pub planes: Vec<Planes>,
    /// The policy slots wanted, counted through the whole batch, with the positions in order.
    pub slots: Vec<u32>,
}

/// Starts a forward pass.
pub type Forward = Box<dyn FnMut(Batch) -> Result<Outputs, EvaluatorError> + Send>;

/// Waits for a pass, and gives every position's value outputs, then every position's moves left if
/// the net has that head, then the logit of each slot.
pub type Outputs = Box<dyn FnOnce() -> Result<Vec<f32>, EvaluatorError> + Send>;

pub fn outputs_in(tensor: Tensor) -> Outputs {
    Box::new(move || Ok(tensor.to_vec1()?))
}

/// Encoded positions, with what it takes to read their results.
pub struct Request {
    batch: Batch,
    move_counts: Vec<usize>,
}

impl Request {
    pub fn new(header: Header, leaves: &[Leaf<'_>]) -> Result<Self, EvaluatorError> {
        let Header { input, policy, .. } = header;
        if leaves.is_empty() || u32::try_from(leaves.len() * policy.slots()).is_err() {
            return Err(format!("cannot evaluate a batch of {} positions", leaves.len()).into());
        }
        let move_counts: Vec<usize> = leaves.iter().map(|leaf| leaf.moves().len()).collect();
        let mut batch = Batch {
            planes: Vec::with_capacity(leaves.len()),
            slots: Vec::with_capacity(move_counts.iter().sum()),
        };
        for (index, leaf) in leaves.iter().enumerate() {
            let (planes, view) = input.encode(leaf);
            batch.planes.push(planes);
            // The limit keeps a move that is not legal from reaching into the next position.
            let slots = leaf
                .moves()
                .iter()
                .map(|&played| policy.slot(played, view).min(policy.slots() - 1));
            batch
                .slots
                .extend(slots.map(|slot| (index * policy.slots() + slot) as u32));
        }
        Ok(Self { batch, move_counts })
    }

    pub fn positions(&self) -> usize {
        self.move_counts.len()
    }

    pub fn planes(&self) -> &[Planes] {
        &self.batch.planes
    }

    /// Adds another's positions after these. Together they are few enough for a slot to fit 32 bits.
    pub fn append(&mut self, header: Header, other: Self) {
        let offset = (self.positions() * header.policy.slots()) as u32;
        self.batch.planes.extend(other.batch.planes);
        (self.batch.slots).extend(other.batch.slots.iter().map(|slot| slot + offset));
        self.move_counts.extend(other.move_counts);
    }

    pub fn start(self, forward: &mut Forward) -> Result<Pass, EvaluatorError> {
        Ok(Pass {
            outputs: forward(self.batch)?,
            move_counts: self.move_counts,
        })
    }
}

/// A forward pass, which a GPU may still be computing.
pub struct Pass {
    outputs: Outputs,
    move_counts: Vec<usize>,
}

impl Pass {
    pub fn finish(self, header: Header) -> Result<Vec<Prediction>, EvaluatorError> {
        let result = (self.outputs)()?;
        if !result.iter().all(|number| number.is_finite()) {
            return Err("the net gave a number that is not finite".into());
        }
        let positions = self.move_counts.len();
        let value_outputs = if header.wdl { 3 } else { 1 };
        let (values, rest) = result.split_at(positions * value_outputs);
        let (moves_left, mut logits) = rest.split_at(positions * usize::from(header.moves_left));
        let mut predictions = Vec::with_capacity(positions);
        for (index, value) in values.chunks(value_outputs).enumerate() {
            let own;
            (own, logits) = logits.split_at(self.move_counts[index]);
            let mut prediction = Prediction::new(outcome(value), own.to_vec());
            prediction.moves_left = moves_left.get(index).copied().unwrap_or(0.0);
            predictions.push(prediction);
        }
        Ok(predictions)
    }
}

fn outcome(outputs: &[f32]) -> Wdl {
    let &[win, draw, loss] = outputs else {
        return Wdl::from_q(outputs[0].tanh(), 0.0);
    };
    let largest = win.max(draw).max(loss);
    let [win, draw, loss] = [win, draw, loss].map(|logit| (logit - largest).exp());
    let total = win + draw + loss;
    Wdl::new(win / total, draw / total, loss / total)
}
