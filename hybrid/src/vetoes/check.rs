//! What travels between the driver and the workers.

use alphabeta::Bound;
use engine_core::{Move, Value};
use mcts::{EdgeView, NodeId, NodeView, PackedVerdict};

/// The nodes that a check is charged for being scheduled, so that none is free.
const OVERHEAD: f32 = 8.0;

/// One zero-window search. It needs nothing from the tree.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Check {
    pub(crate) node: NodeId,
    pub(crate) edge: u8,
    /// From the root to the node.
    pub(crate) line: Vec<Move>,
    pub(crate) played: Move,
    pub(crate) depth: u8,
    pub(crate) bar: Value,
    pub(crate) for_guard: bool,
}

impl Check {
    pub(crate) fn new(
        node: NodeView<'_>,
        line: Vec<Move>,
        edge: &EdgeView<'_>,
        depth: u8,
        bar: Value,
    ) -> Self {
        Self {
            node: node.id(),
            edge: edge.index,
            line,
            played: edge.played,
            depth,
            bar,
            for_guard: false,
        }
    }
}

/// A check that has come back.
#[derive(Clone, Debug)]
pub(crate) struct Checked {
    pub(crate) check: Check,
    /// `None` if it was stopped.
    pub(crate) bound: Option<Bound>,
    pub(crate) nodes: u64,
}

impl Checked {
    /// The edge's verdict once this result is added. The deepest bound counts; two of one depth
    /// are both kept unless they contradict each other.
    pub(crate) fn applied_to(&self, old: PackedVerdict) -> PackedVerdict {
        let cost = old.cost + self.nodes as f32 + OVERHEAD;
        let depth = self.check.depth;
        let fresh = match self.bound.filter(|_| depth >= old.depth) {
            Some(Bound::AtLeast(value)) => PackedVerdict {
                lower: value as i16,
                depth,
                cost,
                ..PackedVerdict::NONE
            },
            Some(Bound::AtMost(value)) => PackedVerdict {
                upper: value as i16,
                depth,
                cost,
                ..PackedVerdict::NONE
            },
            None => return PackedVerdict { cost, ..old },
        };
        let both = PackedVerdict {
            lower: fresh.lower.max(old.lower),
            upper: fresh.upper.min(old.upper),
            ..fresh
        };
        if depth == old.depth && both.lower <= both.upper {
            both
        } else {
            fresh
        }
    }
}
