//! Batches that wait for a pass, and the way back for their results.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};

use engine_core::{EvaluatorError, Prediction};

use crate::lc0::header::Header;
use crate::lc0::session::Request;

pub type Answer = Result<Vec<Prediction>, EvaluatorError>;

#[derive(Default)]
pub struct Queue(VecDeque<(Request, Sender<Answer>)>);

impl Queue {
    pub fn push(&mut self, request: Request) -> Ticket {
        let (reply, answer) = channel();
        self.0.push_back((request, reply));
        Ticket(answer)
    }

    #[cfg(test)]
    pub fn batches(&self) -> usize {
        self.0.len()
    }

    /// The oldest batch, merged with those behind it while they fit in `limit` positions.
    pub fn take(&mut self, header: Header, limit: usize) -> Option<(Request, Askers)> {
        let (mut merged, reply) = self.0.pop_front()?;
        let mut askers = vec![(merged.positions(), reply)];
        while let Some((request, reply)) =
            (self.0).pop_front_if(|(next, _)| merged.positions() + next.positions() <= limit)
        {
            askers.push((request.positions(), reply));
            merged.append(header, request);
        }
        Some((merged, Askers(askers)))
    }
}

pub struct Ticket(Receiver<Answer>);

impl Ticket {
    pub fn arrived(&self) -> Option<Answer> {
        match self.0.try_recv() {
            Ok(answer) => Some(answer),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err("the device dropped a batch".into())),
        }
    }
}

/// Who waits for the next so many positions of a pass.
pub struct Askers(Vec<(usize, Sender<Answer>)>);

impl Askers {
    pub fn hand_out(self, answer: Answer) {
        let mut predictions = answer.map(Vec::into_iter);
        for (positions, reply) in self.0 {
            // The session may have been dropped since it asked.
            let _ = reply.send(match &mut predictions {
                Ok(rest) => Ok(rest.take(positions).collect()),
                Err(cause) => Err(cause.to_string().into()),
            });
        }
    }
}
