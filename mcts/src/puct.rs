//! PUCT: the score by which a node's open edges compete for a playout.

use crate::arena::NONE;
use crate::moves_left::Haste;
use crate::node::Node;
use crate::{EdgeSet, EdgeView, NodeView};

engine_core::tunables! {
    /// The tree's constants that are not options.
    pub struct Params {
        /// The visits at which exploration starts to grow.
        tree_cpuct_base = 38_739, 1_000..=1_000_000, step 4_000;
        /// How fast exploration grows with the logarithm of the visits, in thousandths.
        tree_cpuct_growth = 3_894, 0..=10_000, step 300;
        /// Playouts that may run into a leaf being evaluated before a batch is sent short. A batch
        /// of more leaves than this is allowed one for each.
        tree_max_collisions = 32, 1..=256, step 4;
        /// A batch holds at most one leaf for this many visits of the root, since its playouts
        /// cannot learn from each other.
        tree_visits_per_leaf = 6, 1..=64, step 1;
        /// The percentage of a node's playouts that at least follow alpha-beta's line from it.
        tree_seed_share = 20, 0..=90, step 5;
        /// The value, in thousandths either way, beyond which the moves left count.
        tree_haste_threshold = 800, 0..=990, step 30;
        /// The value of a ply saved by the winner, in ten-thousandths.
        tree_haste_slope = 27, 0..=300, step 5;
        /// The most that the moves left add to a value, in ten-thousandths.
        tree_haste_cap = 345, 0..=2_000, step 50;
    }
}

/// The options that shape selection. The defaults are Lc0's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Puct {
    /// The weight of exploration.
    pub cpuct: f32,
    /// How far below its parent an unvisited move is valued.
    pub fpu_reduction: f32,
    /// Above 1, flattens the policy.
    pub policy_temperature: f32,
}

impl Default for Puct {
    fn default() -> Self {
        Self {
            cpuct: 1.745,
            fpu_reduction: 0.33,
            policy_temperature: 1.359,
        }
    }
}

/// The parts of the score by which selection compares a node's edges.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct PuctTerms {
    /// Lc0's Q: the move's value, or the first-play urgency if it has no visit.
    pub q: f32,
    /// Lc0's U: the exploration bonus.
    pub u: f32,
    /// The bonus for a shorter win or a longer loss.
    pub haste: f32,
}

impl PuctTerms {
    /// Lc0's S.
    pub fn score(self) -> f32 {
        self.q + self.haste + self.u
    }
}

/// The edge that a playout takes.
#[derive(Clone, Copy)]
pub(crate) enum Choice<'t> {
    Child(NodeView<'t>),
    /// The index of an edge that has no node yet.
    Untried(u8),
}

impl Puct {
    /// The factor on `prior / (1 + visits)` for a node's edges.
    #[inline]
    pub fn exploration(&self, params: &Params, node_visits: u64) -> f32 {
        let visits = node_visits as f32;
        let growth = ln_1p(visits / params.tree_cpuct_base as f32);
        let cpuct = self.cpuct + params.tree_cpuct_growth as f32 / 1000.0 * growth;
        cpuct * (visits - 1.0).max(1.0).sqrt()
    }

    /// First-play urgency: the value of an unvisited move falls as more of the policy is tried.
    #[inline]
    fn first_play_urgency(&self, parent: NodeView<'_>, visited_policy: f32) -> f32 {
        parent.node.q() - self.fpu_reduction * visited_policy.sqrt()
    }

    /// How selection now scores one of `parent`'s edges, vetoes aside.
    pub fn terms(&self, params: &Params, parent: NodeView<'_>, edge: &EdgeView<'_>) -> PuctTerms {
        let started = edge.visits() + edge.in_flight();
        let u = self.exploration(params, parent.visits()) * edge.prior / (1 + started) as f32;
        match edge.child.filter(|child| child.visits() > 0) {
            Some(child) => {
                let q = -child.node.q();
                let haste =
                    Haste::at(parent, params).map_or(0.0, |haste| haste.bonus(child.node, q));
                PuctTerms { q, u, haste }
            }
            None => {
                let q = self.first_play_urgency(parent, parent.visited_policy());
                PuctTerms { q, u, haste: 0.0 }
            }
        }
    }

    /// The open edge with the highest score.
    #[inline]
    pub(crate) fn select<'t>(
        &self,
        params: &Params,
        parent: NodeView<'t>,
        blocked: &EdgeSet,
    ) -> Option<Choice<'t>> {
        let exploration = self.exploration(params, parent.visits());
        match Haste::at(parent, params) {
            // Most nodes are such, so they get a loop of their own.
            None if blocked.is_empty() => self.best_edge(parent, exploration, |_| false, |_, q| q),
            haste => self.best_edge(
                parent,
                exploration,
                |index| blocked.contains(index),
                |child, q| haste.map_or(q, |haste| q + haste.bonus(child, q)),
            ),
        }
    }

    /// Walks the children once. The moves with no visit share one value, which is known only at
    /// the end, so they compete among themselves by the bonus alone.
    ///
    /// Virtual loss is as in Lc0: a playout in flight counts as a visit in the bonus, which turns
    /// the next one aside, and leaves the value alone.
    #[inline(always)]
    fn best_edge<'t>(
        &self,
        parent: NodeView<'t>,
        exploration: f32,
        is_blocked: impl Fn(u8) -> bool,
        worth: impl Fn(&Node, f32) -> f32,
    ) -> Option<Choice<'t>> {
        let next_open = |mut index: u8| {
            while is_blocked(index) {
                index += 1;
            }
            index
        };
        // Edges are sorted by prior, so of those never selected only the first can win.
        let mut untried = next_open(0);
        let mut visited_policy = 0.0;
        let (mut visited, mut unvisited) = ((f32::NEG_INFINITY, NONE), (f32::NEG_INFINITY, NONE));
        for NodeView { node, index, .. } in parent.children() {
            let (edge_index, prior) = (node.edge_index(), node.edge_in().prior.get());
            let (visits, in_flight) = node.counts();
            if edge_index == untried {
                untried = next_open(edge_index + 1);
            }
            if visits > 0 {
                visited_policy += prior;
            }
            if is_blocked(edge_index) {
                continue;
            }
            let bonus = exploration * prior / (1 + visits + in_flight) as f32;
            if visits > 0 {
                let score = worth(node, -node.q_over(visits)) + bonus;
                if score > visited.0 {
                    visited = (score, index);
                }
            } else if bonus > unvisited.0 {
                unvisited = (bonus, index);
            }
        }

        let urgency = self.first_play_urgency(parent, visited_policy);
        unvisited.0 += urgency;
        let (score, index) = if unvisited.0 > visited.0 {
            unvisited
        } else {
            visited
        };
        if untried < parent.edge_count()
            && urgency + exploration * parent.edge(untried).prior.get() > score
        {
            return Some(Choice::Untried(untried));
        }
        (index != NONE).then(|| Choice::Child(parent.tree.view(index)))
    }
}

/// ln(1 + x), with the same bits on every CPU. All but a few nodes have a small x.
#[inline]
fn ln_1p(x: f32) -> f32 {
    if x < 1.0 / 16.0 {
        x * (1.0 - x * (1.0 / 2.0 - x * (1.0 / 3.0)))
    } else {
        libm::logf(1.0 + x)
    }
}
