//! One device for many sessions. Batches that arrive while it is busy go through together, since a
//! GPU takes hardly longer for a large batch than for a small one.

use std::sync::{Arc, Mutex};

use engine_core::{EvaluatorError, EvaluatorSession, Leaf};

use super::lock;
use super::queue::{Answer, Askers, Queue, Ticket};
use crate::lc0::header::Header;
use crate::lc0::session::{Forward, Pass, Request};

/// Batches are merged up to this many positions, which bounds the plain graph's memory.
const MAX_MERGED: usize = 1024;

pub struct SharedDevice {
    header: Header,
    /// Apart from `device`, so that a batch can be left here while another thread waits for a pass.
    queue: Mutex<Queue>,
    device: Mutex<Device>,
}

struct Device {
    /// First, so that a pass is dropped before its device is closed.
    running: Option<(Result<Pass, EvaluatorError>, Askers)>,
    forward: Forward,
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
        DeviceSession {
            shared: self,
            ticket: None,
        }
    }

    /// If the device is free, starts a pass over the oldest batches in the queue.
    fn start(&self, device: &mut Device) {
        if device.running.is_none() {
            let next = lock(&self.queue).take(self.header, MAX_MERGED);
            device.running =
                next.map(|(merged, askers)| (merged.start(&mut device.forward), askers));
        }
    }

    /// Waits for the running pass, and hands out its results.
    fn finish(&self, device: &mut Device) {
        if let Some((pass, askers)) = device.running.take() {
            askers.hand_out(pass.and_then(|pass| pass.finish(self.header)));
        }
    }
}

struct DeviceSession {
    shared: Arc<SharedDevice>,
    ticket: Option<Ticket>,
}

impl EvaluatorSession for DeviceSession {
    fn submit(&mut self, leaves: &[Leaf<'_>]) -> Result<(), EvaluatorError> {
        self.ticket = None;
        let request = Request::new(self.shared.header, leaves)?;
        self.ticket = Some(lock(&self.shared.queue).push(request));
        if let Ok(mut device) = self.shared.device.try_lock() {
            self.shared.start(&mut device);
        }
        Ok(())
    }

    fn collect(&mut self) -> Answer {
        let ticket = self.ticket.take().ok_or("no batch was submitted")?;
        loop {
            if let Some(answer) = ticket.arrived() {
                return answer;
            }
            let mut device = lock(&self.shared.device);
            // The thread that had the device may have finished this batch too.
            if let Some(answer) = ticket.arrived() {
                return answer;
            }
            self.shared.finish(&mut device);
            self.shared.start(&mut device);
        }
    }
}
