//! Lc0's use of a net's moves-left head: hurry when winning, and linger when losing.

use crate::node::Node;
use crate::{NodeView, Params};

/// How far the bonus bows above a straight line, as a value goes from the threshold to certainty.
const BOW: f32 = 0.6521;

/// The preference among one node's moves.
#[derive(Clone, Copy)]
pub(crate) struct Haste {
    parent_moves_left: f32,
    threshold: f32,
    slope: f32,
    cap: f32,
}

impl Haste {
    /// `None` if the net has no such head, or while the result is still in doubt.
    #[inline]
    pub(crate) fn at(parent: NodeView<'_>, params: &Params) -> Option<Self> {
        if !parent.tree.knows_moves_left() {
            return None;
        }
        let threshold = params.tree_haste_threshold as f32 / 1000.0;
        (parent.node.q().abs() > threshold).then(|| Self {
            parent_moves_left: parent.node.moves_left(),
            threshold,
            slope: params.tree_haste_slope as f32 / 10_000.0,
            cap: params.tree_haste_cap as f32 / 10_000.0,
        })
    }

    /// What is added to the value `q` of the visited move that leads to `child`.
    #[inline]
    pub(crate) fn bonus(self, child: &Node, q: f32) -> f32 {
        let plies_saved = self.parent_moves_left - child.moves_left();
        let sureness = (q.abs() - self.threshold).max(0.0) / (1.0 - self.threshold);
        let weight = sureness * (1.0 + BOW * (1.0 - sureness));
        (self.slope * plies_saved).min(self.cap).max(-self.cap) * weight.copysign(q)
    }
}
