//! What has failed in a search, and noticing that an evaluator has stopped answering.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Spending;
use crate::Fault;

/// A pause is a stall once it has lasted half of the search, within these bounds.
const SHORTEST_STALL: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Health {
    fault: Mutex<Option<Fault>>,
    /// This search's threads that are inside the policy/value evaluator.
    pub(crate) evaluating: AtomicUsize,
    was_held_up: AtomicBool,
}

impl Health {
    /// Marks the result as degraded. The first fault is the one reported.
    pub(crate) fn report(&self, fault: Fault) {
        self.fault.lock().get_or_insert(fault);
    }

    /// Notes that playouts have had to wait for the threads of an earlier search.
    pub(crate) fn note_hold_up(&self) {
        self.was_held_up.store(true, Relaxed);
    }

    pub(super) fn has_failed(&self) -> bool {
        self.fault.lock().is_some()
    }

    pub(super) fn finding(&self, playouts: u64) -> Option<Fault> {
        let is_stalled = playouts == 0 && self.was_held_up.load(Relaxed);
        let fault = self.fault.lock().clone();
        is_stalled.then_some(Fault::EvaluatorStalled).or(fault)
    }
}

/// When the playouts, and the work of any kind, were last seen to grow.
pub(super) struct StallWatch<'a> {
    spending: &'a Spending,
    start: Instant,
    last_growth: [(u64, Instant); 2],
}

impl<'a> StallWatch<'a> {
    pub(super) fn new(spending: &'a Spending, start: Instant) -> Self {
        Self {
            spending,
            start,
            last_growth: [(0, start); 2],
        }
    }

    pub(super) fn look(&mut self) {
        let playouts = self.spending.playouts();
        let work = playouts + self.spending.nodes();
        for (last, count) in self.last_growth.iter_mut().zip([playouts, work]) {
            if last.0 != count {
                *last = (count, Instant::now());
            }
        }
    }

    /// Reports what has stalled, once the threads have had their time to return.
    pub(super) fn report_to(mut self, health: &Health, is_working: bool) {
        self.look();
        let limit = (self.start.elapsed() / 2).clamp(SHORTEST_STALL, LONGEST_PAUSE);
        let [no_playouts, no_work] = self.last_growth.map(|(_, when)| when.elapsed() >= limit);
        match health.evaluating.load(SeqCst) {
            0 if no_work && is_working => health.report(Fault::ThreadStalled),
            1.. if no_playouts => health.report(Fault::EvaluatorStalled),
            _ => {}
        }
    }
}
