//! The veto rule. An edge stores bounds; whether it is vetoed follows from the current bar.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use engine_core::Move;

use crate::NodeView;
use crate::arena::{NONE, Slot};

pub(crate) const VERDICTS_PER_CHUNK: usize = 7;

/// What the checks of one edge have shown. The scale of the bounds is the checker's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PackedVerdict {
    /// The move scores at least this for the side that plays it.
    pub lower: i16,
    /// The move scores at most this.
    pub upper: i16,
    /// The depth behind the bounds, or 0 with no check yet.
    pub depth: u8,
    /// The work that the edge's checks have taken so far.
    pub cost: f32,
}

impl PackedVerdict {
    /// No check yet.
    pub const NONE: Self = Self {
        lower: i16::MIN,
        upper: i16::MAX,
        depth: 0,
        cost: 0.0,
    };

    /// Whether the move is known to fall short of the bar.
    #[inline]
    pub fn fails(self, bar: i32) -> bool {
        i32::from(self.upper) < bar
    }

    /// Whether the move is known to reach the bar.
    #[inline]
    pub fn passes(self, bar: i32) -> bool {
        i32::from(self.lower) >= bar
    }

    pub(crate) fn pack(self) -> u64 {
        let cost_and_depth = self.cost.to_bits() & !0xff | u32::from(self.depth);
        u64::from(self.lower as u16)
            | u64::from(self.upper as u16) << 16
            | u64::from(cost_and_depth) << 32
    }

    #[inline]
    pub(crate) fn unpack(bits: u64) -> Self {
        Self {
            lower: bits as i16,
            upper: (bits >> 16) as i16,
            depth: (bits >> 32) as u8,
            cost: f32::from_bits((bits >> 32) as u32 & !0xff),
        }
    }
}

/// A node's chain of these reaches only as far as its last checked edge.
#[derive(Default)]
#[repr(align(64))]
pub(crate) struct VerdictChunk {
    verdicts: [AtomicU64; VERDICTS_PER_CHUNK],
    next: AtomicU32,
}

impl Slot for VerdictChunk {
    #[inline]
    fn link(&self) -> &AtomicU32 {
        &self.next
    }
}

/// A line from the root that is never vetoed, and the bars that follow from its score.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// For the side to move at the root, then for its opponent.
    pub bars: [i32; 2],
    /// The line.
    pub moves: Vec<Move>,
}

/// What a move must reach to stay open. The first reference rules the whole tree, except that
/// each further one rules the subtree of its own first move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bars(pub Vec<Reference>);

impl Bars {
    /// The bar for a move made at the end of `line`.
    #[inline]
    pub fn after(&self, line: &[Move]) -> i32 {
        let own = self
            .0
            .iter()
            .find(|reference| reference.moves.first() == line.first());
        own.or(self.0.first())
            .map_or(i32::MIN, |reference| reference.bars[line.len() % 2])
    }

    /// The edges of `node`, at the end of `line`, that continue a reference line.
    #[inline]
    pub fn protected_edges(&self, node: NodeView<'_>, line: &[Move]) -> EdgeSet {
        let mut protected = EdgeSet::default();
        let onward = self
            .0
            .iter()
            .filter_map(|reference| reference.moves.strip_prefix(line)?.first());
        for index in onward.filter_map(|&played| node.index_of(played)) {
            protected.set(index, true);
        }
        protected
    }
}

/// Some of one node's edges, by index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EdgeSet([u64; 4]);

impl EdgeSet {
    /// Whether the set holds the edge.
    #[inline]
    pub fn contains(&self, index: u8) -> bool {
        self.0[usize::from(index / 64)] >> (index % 64) & 1 != 0
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) == 0
    }

    /// Adds or removes an edge.
    #[inline]
    pub fn set(&mut self, index: u8, member: bool) {
        let word = &mut self.0[usize::from(index / 64)];
        *word = *word & !(1 << (index % 64)) | u64::from(member) << (index % 64);
    }
}

impl<'t> NodeView<'t> {
    /// The edges that selection skips at the end of `line`: the `excluded` ones, and those vetoed.
    ///
    /// A move with no verdict is allowed, and so is a protected one. If every move fails, the
    /// one with the best bound stays open, which also covers an only move.
    #[inline]
    pub fn blocked_edges(self, bars: Option<&Bars>, line: &[Move], excluded: EdgeSet) -> EdgeSet {
        let mut blocked = excluded;
        let Some(bars) = bars.filter(|_| self.node.verdicts.load(Relaxed) != NONE) else {
            return blocked;
        };
        let bar = bars.after(line);
        let protected = bars.protected_edges(self, line);
        let mut least_bad: Option<(i16, u8)> = None;
        let mut any_open = false;
        for (index, verdict) in (0..self.edge_count()).zip(self.verdicts()) {
            if excluded.contains(index) {
                continue;
            }
            if verdict.fails(bar) && !protected.contains(index) {
                blocked.set(index, true);
                if least_bad.is_none_or(|(upper, _)| verdict.upper > upper) {
                    least_bad = Some((verdict.upper, index));
                }
            } else {
                any_open = true;
            }
        }
        if let Some((_, index)) = least_bad.filter(|_| !any_open) {
            blocked.set(index, false);
        }
        blocked
    }

    /// Each edge's verdict in order, then [`PackedVerdict::NONE`] without end.
    #[inline]
    pub fn verdicts(self) -> impl Iterator<Item = PackedVerdict> + use<'t> {
        let chunks = self.tree.verdicts.chain(self.node.verdicts.load(Acquire));
        let stored = chunks.flat_map(|(_, chunk)| &chunk.verdicts);
        stored
            .map(|bits| PackedVerdict::unpack(bits.load(Relaxed)))
            .chain(std::iter::repeat(PackedVerdict::NONE))
    }

    /// One edge's verdict.
    pub fn verdict(self, index: u8) -> PackedVerdict {
        self.verdicts()
            .nth(usize::from(index))
            .unwrap_or(PackedVerdict::NONE)
    }

    /// Stores an edge's verdict, unless the tree is full. One thread at a time may call this.
    pub fn store_verdict(self, index: u8, verdict: PackedVerdict) -> bool {
        let mut link = &self.node.verdicts;
        let mut index = usize::from(index);
        loop {
            if link.load(Acquire) == NONE {
                let Some(fresh) = self.tree.allocate(&self.tree.verdicts) else {
                    return false;
                };
                let chunk = &self.tree.verdicts[fresh];
                chunk
                    .verdicts
                    .iter()
                    .for_each(|slot| slot.store(PackedVerdict::NONE.pack(), Relaxed));
                chunk.next.store(NONE, Relaxed);
                link.store(fresh, Release);
            }
            let chunk = &self.tree.verdicts[link.load(Acquire)];
            if let Some(slot) = chunk.verdicts.get(index) {
                slot.store(verdict.pack(), Relaxed);
                return true;
            }
            index -= VERDICTS_PER_CHUNK;
            link = &chunk.next;
        }
    }
}
