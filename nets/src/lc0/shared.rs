//! One device for many sessions. Batches that arrive while it is busy go through together.
//!
//! A GPU takes hardly longer for a large batch than for a small one, so searchers that share a net
//! gain by sharing its passes. There is no thread here: whoever needs a result moves the queue on.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use engine_core::{EvaluatorError, EvaluatorSession, Leaf, Prediction};

use super::header::Header;
use super::session::{Forward, Pass, Request};

/// Batches are merged up to this many positions, which bounds the device's memory.
const MAX_MERGED: usize = 1024;

type Answer = Result<Vec<Prediction>, EvaluatorError>;

/// Who waits for the next so many positions.
struct Asker {
    positions: usize,
    reply: Sender<Answer>,
}

pub struct SharedDevice {
    header: Header,
    /// Apart from `device`, so that a batch can be left here while another thread waits for a pass.
    queue: Mutex<VecDeque<(Request, Asker)>>,
    device: Mutex<Device>,
}

struct Device {
    forward: Forward,
    running: Option<(Result<Pass, EvaluatorError>, Vec<Asker>)>,
}

/// A panic in the back end fails the batches of that pass, and leaves the rest in order.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl SharedDevice {
    pub fn new(header: Header, forward: Forward) -> Self {
        Self {
            header,
            queue: Mutex::default(),
            device: Mutex::new(Device {
                forward,
                running: None,
            }),
        }
    }

    pub fn session(self: Arc<Self>) -> impl EvaluatorSession {
        SharedSession {
            shared: self,
            answer: None,
        }
    }

    /// If the device is free, starts a pass over the oldest batches in the queue.
    fn start(&self, device: &mut Device) {
        if device.running.is_some() {
            return;
        }
        let mut queue = lock(&self.queue);
        let Some((mut merged, first)) = queue.pop_front() else {
            return;
        };
        let mut askers = vec![first];
        while let Some((request, asker)) =
            queue.pop_front_if(|(next, _)| merged.positions() + next.positions() <= MAX_MERGED)
        {
            merged.append(self.header, request);
            askers.push(asker);
        }
        drop(queue);
        device.running = Some((merged.start(&mut device.forward), askers));
    }

    /// Waits for the running pass, and hands out its results.
    fn finish(&self, device: &mut Device) {
        let Some((pass, askers)) = device.running.take() else {
            return;
        };
        let predictions = pass.and_then(|pass| pass.finish(self.header));
        let mut predictions = predictions.map(Vec::into_iter);
        for Asker { positions, reply } in askers {
            // The session may have been dropped since it asked.
            let _ = reply.send(match &mut predictions {
                Ok(rest) => Ok(rest.take(positions).collect()),
                Err(cause) => Err(cause.to_string().into()),
            });
        }
    }
}

struct SharedSession {
    shared: Arc<SharedDevice>,
    answer: Option<Receiver<Answer>>,
}

impl EvaluatorSession for SharedSession {
    fn submit(&mut self, leaves: &[Leaf<'_>]) -> Result<(), EvaluatorError> {
        self.answer = None;
        let request = Request::new(self.shared.header, leaves)?;
        let (reply, answer) = channel();
        let positions = request.positions();
        lock(&self.shared.queue).push_back((request, Asker { positions, reply }));
        self.answer = Some(answer);
        if let Ok(mut device) = self.shared.device.try_lock() {
            self.shared.start(&mut device);
        }
        Ok(())
    }

    fn collect(&mut self) -> Answer {
        let answer = self.answer.take().ok_or("no batch was submitted")?;
        let arrived = || match answer.try_recv() {
            Ok(answer) => Some(answer),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err("the device dropped a batch".into())),
        };
        loop {
            if let Some(answer) = arrived() {
                return answer;
            }
            let mut device = lock(&self.shared.device);
            // The thread that had the device may have finished this batch too.
            if let Some(answer) = arrived() {
                return answer;
            }
            self.shared.finish(&mut device);
            self.shared.start(&mut device);
        }
    }
}
