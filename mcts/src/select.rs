//! PUCT: which edge a playout takes.

use std::sync::atomic::Ordering::Relaxed;

use crate::{EdgeSet, NodeView};

engine_core::tunables! {
    /// The tree's constants that are not options.
    pub struct Params {
        /// The visits at which exploration starts to grow.
        tree_cpuct_base = 38_739, 1_000..=1_000_000, step 4_000;
        /// How fast exploration grows with the logarithm of the visits, in thousandths.
        tree_cpuct_growth = 3_894, 0..=10_000, step 300;
        /// Playouts that may run into a leaf being evaluated before a batch is sent short.
        tree_max_collisions = 32, 1..=256, step 4;
        /// A batch holds at most one leaf for this many visits of the root, since its playouts
        /// cannot learn from each other.
        tree_visits_per_leaf = 6, 1..=64, step 1;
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

impl Puct {
    /// The factor on `prior / (1 + visits)` for a node's edges.
    #[inline]
    pub fn exploration(&self, params: &Params, node_visits: u64) -> f32 {
        let visits = node_visits as f32;
        let growth = libm::logf(1.0 + visits / params.tree_cpuct_base as f32);
        let cpuct = self.cpuct + params.tree_cpuct_growth as f32 / 1000.0 * growth;
        cpuct * (visits - 1.0).max(1.0).sqrt()
    }

    /// First-play urgency: the value of an unvisited move falls as more of the policy is tried.
    #[inline]
    fn first_play_urgency(&self, parent: NodeView<'_>) -> f32 {
        let visited = parent.children().filter(|child| child.visits() > 0);
        let tried: f32 = visited.map(|child| child.node.edge_in().prior.get()).sum();
        parent.node.q() - self.fpu_reduction * tried.sqrt()
    }

    /// The open edge with the highest value plus exploration bonus.
    ///
    /// Virtual loss is as in Lc0: a playout in flight counts as a visit in the bonus, which turns
    /// the next one aside, and leaves the value alone.
    #[inline]
    pub(crate) fn select(
        &self,
        params: &Params,
        parent: NodeView<'_>,
        blocked: EdgeSet,
    ) -> Option<u8> {
        let exploration = self.exploration(params, parent.visits());
        let unvisited_q = self.first_play_urgency(parent);
        let mut best = (f32::NEG_INFINITY, None);
        let mut unavailable = blocked;
        for child in parent.children().map(|child| child.node) {
            let index = child.edge_index();
            unavailable.set(index, true);
            if blocked.contains(index) {
                continue;
            }
            let visits = child.visits();
            let started = visits + u64::from(child.in_flight.load(Relaxed));
            let q = if visits == 0 { unvisited_q } else { -child.q() };
            let score = q + exploration * child.edge_in().prior.get() / (1 + started) as f32;
            if score > best.0 {
                best = (score, Some(index));
            }
        }
        // Edges are sorted by prior, so of those never selected only the first can win.
        let untried = (0..parent.edge_count()).find(|&index| !unavailable.contains(index));
        untried
            .filter(|&index| unvisited_q + exploration * parent.edge(index).prior.get() > best.0)
            .or(best.1)
    }
}
