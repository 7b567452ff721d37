//! One position of the tree, in one cache line.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI64, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use engine_core::Wdl;

use crate::edge::Edge;
use crate::pool::{NONE, Slot};

/// Sums are fixed-point, so they stay exact up to 2^39 visits and add in any order.
const ONE: f32 = (1 << 24) as f32;

const FRESH: u8 = 0;
const CLAIMED: u8 = 1;
const EXPANDED: u8 = 2;

/// A result that is certain for the side to move. Draws by repetition or by fifty moves are not
/// among them: they depend on where the root is, so each playout works them out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    /// Mates within this many plies.
    Mates(u16),
    /// Is mated within this many plies.
    Mated(u16),
    /// Stalemate, or a tablebase draw.
    Draw,
    /// A tablebase win.
    TablebaseWin,
    /// A tablebase loss.
    TablebaseLoss,
}

impl Proof {
    /// The result as chances.
    pub fn wdl(self) -> Wdl {
        match self {
            Self::Mates(_) | Self::TablebaseWin => Wdl::WIN,
            Self::Draw => Wdl::DRAW,
            Self::Mated(_) | Self::TablebaseLoss => Wdl::LOSS,
        }
    }

    /// The mover mates after an odd number of plies and is mated after an even one.
    fn pack(self) -> u16 {
        match self {
            Self::Draw => 1,
            Self::TablebaseWin => 2,
            Self::TablebaseLoss => 3,
            Self::Mates(plies) | Self::Mated(plies) => plies + 4,
        }
    }

    #[inline]
    fn unpack(bits: u16) -> Option<Self> {
        match bits {
            0 => None,
            1 => Some(Self::Draw),
            2 => Some(Self::TablebaseWin),
            3 => Some(Self::TablebaseLoss),
            _ if bits % 2 == 1 => Some(Self::Mates(bits - 4)),
            _ => Some(Self::Mated(bits - 4)),
        }
    }
}

/// The outcomes of some visits, for the side to move.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) visits: u64,
    q: i64,
    draws: i64,
}

impl Tally {
    pub(crate) fn of(wdl: Wdl) -> Self {
        Self {
            visits: 1,
            q: (wdl.q() * ONE) as i64,
            draws: (wdl.draw * ONE) as i64,
        }
    }

    pub(crate) fn flipped(self) -> Self {
        Self { q: -self.q, ..self }
    }

    /// What was added since `earlier`, or nothing if the count has started again.
    pub(crate) fn since(self, earlier: Self) -> Self {
        self.visits
            .checked_sub(earlier.visits)
            .map_or_else(Self::default, |visits| Self {
                visits,
                q: self.q - earlier.q,
                draws: self.draws - earlier.draws,
            })
    }
}

#[derive(Default)]
#[repr(align(64))]
pub(crate) struct Node {
    visits: AtomicU64,
    q_sum: AtomicI64,
    draw_sum: AtomicI64,
    /// Playouts that have passed through here and are not yet backed up.
    pub(crate) in_flight: AtomicU32,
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
        self.forget_visits();
        for link in [
            &self.first_child,
            &self.sibling,
            &self.edges,
            &self.verdicts,
        ] {
            link.store(NONE, Relaxed);
        }
        self.in_flight.store(0, Relaxed);
        self.parent.store(parent, Relaxed);
        self.edge_in.store(edge_in.pack(), Relaxed);
        self.edge_index.store(edge_index, Relaxed);
        self.proof.store(0, Relaxed);
        self.state.store(FRESH, Relaxed);
    }

    pub(crate) fn forget_visits(&self) {
        self.visits.store(0, Relaxed);
        self.q_sum.store(0, Relaxed);
        self.draw_sum.store(0, Relaxed);
    }

    /// Returns the new visit count.
    #[inline]
    pub(crate) fn add(&self, tally: Tally) -> u64 {
        self.q_sum.fetch_add(tally.q, Relaxed);
        self.draw_sum.fetch_add(tally.draws, Relaxed);
        self.visits.fetch_add(tally.visits, Relaxed) + tally.visits
    }

    pub(crate) fn tally(&self) -> Tally {
        Tally {
            visits: self.visits(),
            q: self.q_sum.load(Relaxed),
            draws: self.draw_sum.load(Relaxed),
        }
    }

    #[inline]
    pub(crate) fn visits(&self) -> u64 {
        self.visits.load(Relaxed)
    }

    /// Win minus loss for the side to move: proven, or else the mean over the visits.
    #[inline]
    pub(crate) fn q(&self) -> f32 {
        match self.proof() {
            Some(proof) => proof.wdl().q(),
            None => self.mean(&self.q_sum),
        }
    }

    pub(crate) fn wdl(&self) -> Wdl {
        let mean = || {
            let q = self.q();
            Wdl::from_q(q, self.mean(&self.draw_sum).min(1.0 - q.abs()))
        };
        self.proof().map_or_else(mean, Proof::wdl)
    }

    /// Clamped, because another thread may have added to the sum and not yet to the count.
    #[inline]
    fn mean(&self, sum: &AtomicI64) -> f32 {
        (sum.load(Relaxed) as f32 / (ONE * self.visits().max(1) as f32)).clamp(-1.0, 1.0)
    }

    #[inline]
    pub(crate) fn proof(&self) -> Option<Proof> {
        Proof::unpack(self.proof.load(Acquire))
    }

    pub(crate) fn prove(&self, proof: Proof) {
        self.proof.store(proof.pack(), Release);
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
