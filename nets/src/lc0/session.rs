//! One thread's use of a net: leaves in, predictions out, with any back end between.

use candle_core::Tensor;
use engine_core::{EvaluatorError, EvaluatorSession, Leaf, Prediction, Wdl};

use super::header::Header;
use super::input::Planes;

/// What a back end is asked.
pub struct Batch {
    pub planes: Vec<Planes>,
    /// The policy slots wanted, counted through the whole batch, with the positions in order.
    pub slots: Vec<u32>,
}

/// Starts a forward pass. Its result is one vector of `f32`: every position's value outputs, then
/// every position's moves left if the net has that head, then the logit of each slot.
pub type Forward = Box<dyn FnMut(Batch) -> candle_core::Result<Tensor> + Send>;

pub struct Session {
    header: Header,
    forward: Forward,
    /// The result, which a GPU may still be computing.
    pending: Option<Tensor>,
    move_counts: Vec<usize>,
}

impl Session {
    pub fn new(header: Header, forward: Forward) -> Self {
        Self {
            header,
            forward,
            pending: None,
            move_counts: Vec::new(),
        }
    }
}

impl EvaluatorSession for Session {
    fn submit(&mut self, leaves: &[Leaf<'_>]) -> Result<(), EvaluatorError> {
        let Header { input, policy, .. } = self.header;
        self.pending = None;
        if leaves.is_empty() || u32::try_from(leaves.len() * policy.slots()).is_err() {
            return Err(format!("cannot evaluate a batch of {} positions", leaves.len()).into());
        }
        self.move_counts.clear();
        self.move_counts
            .extend(leaves.iter().map(|leaf| leaf.moves().len()));
        let mut batch = Batch {
            planes: Vec::with_capacity(leaves.len()),
            slots: Vec::with_capacity(self.move_counts.iter().sum()),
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
        self.pending = Some((self.forward)(batch)?);
        Ok(())
    }

    fn collect(&mut self) -> Result<Vec<Prediction>, EvaluatorError> {
        let result = self
            .pending
            .take()
            .ok_or("no batch was submitted")?
            .to_vec1::<f32>()?;
        if !result.iter().all(|number| number.is_finite()) {
            return Err("the net gave a number that is not finite".into());
        }
        let positions = self.move_counts.len();
        let value_outputs = if self.header.wdl { 3 } else { 1 };
        let (values, rest) = result.split_at(positions * value_outputs);
        let (moves_left, mut logits) =
            rest.split_at(positions * usize::from(self.header.moves_left));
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
