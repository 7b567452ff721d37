//! The CPU's cores for many sessions. While one is free a thread runs its own batch at once. Small
//! batches that find them all busy go through together, so that the weights are read once for all.

use std::sync::{Arc, Condvar, Mutex, PoisonError};

use engine_core::{EvaluatorError, EvaluatorSession, Leaf};

use super::lock;
use super::queue::{Answer, Askers, Queue};
use crate::lc0::header::Header;
use crate::lc0::session::{Forward, Request};

pub struct SharedCores {
    header: Header,
    /// A larger batch is no faster, and would keep its askers waiting.
    full_batch: usize,
    state: Mutex<State>,
    pass_ended: Condvar,
}

struct State {
    queue: Queue,
    free_cores: usize,
}

/// Frees its core when dropped, so that a panic in a pass leaves nobody waiting.
struct BusyCore<'a>(&'a SharedCores);

impl Drop for BusyCore<'_> {
    fn drop(&mut self) {
        lock(&self.0.state).free_cores += 1;
        self.0.pass_ended.notify_all();
    }
}

impl SharedCores {
    pub fn new(header: Header, cores: usize, full_batch: usize) -> Self {
        Self {
            header,
            full_batch,
            state: Mutex::new(State {
                queue: Queue::default(),
                free_cores: cores,
            }),
            pass_ended: Condvar::new(),
        }
    }

    /// Each session brings its own forward pass, with its working space.
    pub fn session(self: Arc<Self>, forward: Forward) -> impl EvaluatorSession {
        CoreSession {
            shared: self,
            forward,
            request: None,
        }
    }

    #[cfg(test)]
    pub fn waiting(&self) -> usize {
        lock(&self.state).queue.batches()
    }

    fn evaluate(&self, request: Request, forward: &mut Forward) -> Answer {
        let mut state = lock(&self.state);
        let ticket = state.queue.push(request);
        loop {
            if let Some(answer) = ticket.arrived() {
                return answer;
            }
            if state.free_cores > 0
                && let Some((merged, askers)) = state.queue.take(self.header, self.full_batch)
            {
                state.free_cores -= 1;
                drop(state);
                let core = BusyCore(self);
                self.run(merged, askers, forward);
                drop(core);
                state = lock(&self.state);
            } else {
                state = (self.pass_ended.wait(state)).unwrap_or_else(PoisonError::into_inner);
            }
        }
    }

    /// Owns the askers, so that after a panic they are let go before they are woken.
    fn run(&self, merged: Request, askers: Askers, forward: &mut Forward) {
        let pass = merged.start(forward);
        askers.hand_out(pass.and_then(|pass| pass.finish(self.header)));
    }
}

struct CoreSession {
    shared: Arc<SharedCores>,
    forward: Forward,
    request: Option<Request>,
}

impl EvaluatorSession for CoreSession {
    fn submit(&mut self, leaves: &[Leaf<'_>]) -> Result<(), EvaluatorError> {
        self.request = None;
        self.request = Some(Request::new(self.shared.header, leaves)?);
        Ok(())
    }

    fn collect(&mut self) -> Answer {
        let request = self.request.take().ok_or("no batch was submitted")?;
        self.shared.evaluate(request, &mut self.forward)
    }
}
