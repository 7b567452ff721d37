//! One position of the tree, in one cache line.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI64, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use engine_core::Wdl;

use crate::Proof;
use crate::arena::{NONE, Slot};
use crate::edge::Edge;
use crate::proof::Certainty;
use crate::tally::{ONE, ONE_PLY, Tally};

const FRESH: u8 = 0;
const CLAIMED: u8 = 1;
const EXPANDED: u8 = 2;

const IN_FLIGHT_BITS: u32 = 24;
const IN_FLIGHT: u64 = (1 << IN_FLIGHT_BITS) - 1;
const OWN_VALUE_BITS: u32 = 16;
const OWN_VALUE_ONE: f32 = i16::MAX as f32;

#[derive(Default)]
#[repr(align(64))]
pub(crate) struct Node {
    /// The visits, above the playouts that have passed through here and are not yet backed up.
    /// One addition thus turns a playout in flight into a visit.
    counts: AtomicU64,
    q_sum: AtomicI64,
    draw_sum: AtomicI64,
    /// The sum of the plies left, above the evaluator's own value for this position.
    plies_and_value: AtomicU64,
    /// Rises each time the slot is freed, which outdates the ids that point here.
    pub(crate) generation: AtomicU32,
    pub(crate) parent: AtomicU32,
    /// Children exist only for edges that were selected, and are listed in edge order.
    pub(crate) first_child: AtomicU32,
    sibling: AtomicU32,
    pub(crate) edges: AtomicU32,
    pub(crate) verdicts: AtomicU32,
    /// A copy of the parent's edge, which saves selection a cache miss.
    edge_in: AtomicU32,
    proof: AtomicU16,
    edge_index: AtomicU8,
    /// The number of edges plus `EXPANDED`, once there are any.
    state: AtomicU8,
}

impl Slot for Node {
    #[inline]
    fn link(&self) -> &AtomicU32 {
        &self.sibling
    }
}

impl Node {
    /// Makes a fresh leaf of a slot, before any other thread can reach it.
    pub(crate) fn initialise(&self, parent: u32, edge_index: u8, edge_in: Edge) {
        self.counts.store(0, Relaxed);
        self.restart(0.0);
        for link in [
            &self.first_child,
            &self.sibling,
            &self.edges,
            &self.verdicts,
        ] {
            link.store(NONE, Relaxed);
        }
        self.parent.store(parent, Relaxed);
        self.edge_in.store(edge_in.pack(), Relaxed);
        self.edge_index.store(edge_index, Relaxed);
        self.proof.store(0, Relaxed);
        self.state.store(FRESH, Relaxed);
    }

    /// Forgets any visits, and notes the evaluator's value.
    #[inline]
    pub(crate) fn restart(&self, own_value: f32) {
        if self.visits() > 0 {
            self.counts.fetch_and(IN_FLIGHT, Relaxed);
        }
        self.q_sum.store(0, Relaxed);
        self.draw_sum.store(0, Relaxed);
        let own_value = (own_value * OWN_VALUE_ONE) as i16;
        self.plies_and_value
            .store((own_value as u16).into(), Relaxed);
    }

    /// Marks a playout as in flight.
    #[inline]
    pub(crate) fn enter(&self) {
        self.counts.fetch_add(1, Relaxed);
    }

    /// Ends the flight of a playout that has no result.
    pub(crate) fn leave(&self) {
        self.counts.fetch_sub(1, Relaxed);
    }

    /// Ends every flight, and tells whether there was any.
    pub(crate) fn ground(&self) -> bool {
        self.counts.fetch_and(!IN_FLIGHT, Relaxed) & IN_FLIGHT > 0
    }

    /// Ends a playout's flight with its result. Returns the new visit count.
    #[inline]
    pub(crate) fn land(&self, tally: Tally, with_moves_left: bool) -> u64 {
        self.add_to_sums(tally, with_moves_left);
        (self.counts.fetch_add((1 << IN_FLIGHT_BITS) - 1, Relaxed) >> IN_FLIGHT_BITS) + 1
    }

    /// Adds visits that were never in flight here.
    pub(crate) fn add(&self, tally: Tally) {
        self.add_to_sums(tally, true);
        self.counts
            .fetch_add(tally.visits << IN_FLIGHT_BITS, Relaxed);
    }

    #[inline]
    fn add_to_sums(&self, tally: Tally, with_moves_left: bool) {
        self.q_sum.fetch_add(tally.q, Relaxed);
        self.draw_sum.fetch_add(tally.draws, Relaxed);
        if with_moves_left {
            self.plies_and_value
                .fetch_add(tally.plies_left << OWN_VALUE_BITS, Relaxed);
        }
    }

    pub(crate) fn tally(&self) -> Tally {
        Tally {
            visits: self.visits(),
            q: self.q_sum.load(Relaxed),
            draws: self.draw_sum.load(Relaxed),
            plies_left: self.plies_and_value.load(Relaxed) >> OWN_VALUE_BITS,
        }
    }

    /// The visits, and the playouts in flight.
    #[inline]
    pub(crate) fn counts(&self) -> (u64, u64) {
        let counts = self.counts.load(Relaxed);
        (counts >> IN_FLIGHT_BITS, counts & IN_FLIGHT)
    }

    #[inline]
    pub(crate) fn visits(&self) -> u64 {
        self.counts().0
    }

    #[inline]
    pub(crate) fn in_flight(&self) -> u64 {
        self.counts().1
    }

    pub(crate) fn own_value(&self) -> f32 {
        f32::from(self.plies_and_value.load(Relaxed) as i16) / OWN_VALUE_ONE
    }

    /// The plies to a proven mate, or else the mean over the visits.
    #[inline]
    pub(crate) fn moves_left(&self) -> f32 {
        match self.proof() {
            Some(Proof::Mates(plies) | Proof::Mated(plies)) => plies.into(),
            _ => {
                let sum = self.plies_and_value.load(Relaxed) >> OWN_VALUE_BITS;
                sum as f32 / (ONE_PLY * self.visits().max(1)) as f32
            }
        }
    }

    /// Win minus loss for the side to move: proven, or else the mean over the visits.
    #[inline]
    pub(crate) fn q(&self) -> f32 {
        self.q_over(self.visits().max(1))
    }

    /// The same for a caller that has read the visits, and found some.
    #[inline]
    pub(crate) fn q_over(&self, visits: u64) -> f32 {
        match self.certainty() {
            Some(certainty) => certainty.proof().wdl().q(),
            None => mean(&self.q_sum, visits),
        }
    }

    pub(crate) fn wdl(&self) -> Wdl {
        let unproven = || {
            let q = self.q();
            Wdl::from_q(
                q,
                mean(&self.draw_sum, self.visits().max(1)).min(1.0 - q.abs()),
            )
        };
        self.proof().map_or_else(unproven, Proof::wdl)
    }

    #[inline]
    pub(crate) fn certainty(&self) -> Option<Certainty> {
        Certainty::unpack(self.proof.load(Acquire))
    }

    #[inline]
    pub(crate) fn proof(&self) -> Option<Proof> {
        self.certainty().map(Certainty::proof)
    }

    pub(crate) fn prove(&self, result: Certainty) {
        self.proof.store(result.pack(), Release);
    }

    #[inline]
    pub(crate) fn edge_in(&self) -> Edge {
        Edge::unpack(self.edge_in.load(Relaxed))
    }

    #[inline]
    pub(crate) fn edge_index(&self) -> u8 {
        self.edge_index.load(Relaxed)
    }

    /// Zero until the node is expanded.
    #[inline]
    pub(crate) fn edge_count(&self) -> u8 {
        self.state.load(Acquire).saturating_sub(EXPANDED)
    }

    /// Takes the sole right to expand this leaf, unless another playout has it.
    pub(crate) fn claim(&self) -> bool {
        self.state
            .compare_exchange(FRESH, CLAIMED, AcqRel, Relaxed)
            .is_ok()
    }

    pub(crate) fn release_claim(&self) {
        // Failure means that there is no claim to release.
        let _ = self.state.compare_exchange(CLAIMED, FRESH, AcqRel, Relaxed);
    }

    pub(crate) fn publish_edges(&self, first_chunk: u32, count: u8) {
        self.edges.store(first_chunk, Relaxed);
        self.state.store(count + EXPANDED, Release);
    }
}

/// Clamped, because another thread may have added to the sum and not yet to the count.
#[inline]
fn mean(sum: &AtomicI64, visits: u64) -> f32 {
    (sum.load(Relaxed) as f32 / (ONE * visits as f32)).clamp(-1.0, 1.0)
}
