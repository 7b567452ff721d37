//! The counts that a search may spend, as its mode reads the limits.

use engine_core::Limits;

use crate::SearchMode;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Budgets {
    /// Of the root search and the checks together.
    pub(crate) nodes: Option<u64>,
    pub(crate) playouts: Option<u64>,
    pub(crate) work: Option<u64>,
}

impl Budgets {
    pub(crate) fn new(mode: SearchMode, limits: &Limits) -> Self {
        let with_plain = |own: Option<u64>| own.into_iter().chain(limits.nodes).min();
        let (nodes, playouts) = (limits.alphabeta_nodes, limits.playouts);
        // A parent takes the other's count where it has none, so that every limit ends a search.
        let (nodes, playouts) = match mode {
            SearchMode::Hybrid => (nodes, with_plain(playouts)),
            SearchMode::Mcts => (None, with_plain(playouts).or(nodes)),
            SearchMode::AlphaBeta => (with_plain(nodes).or(playouts), None),
        };
        Self {
            nodes,
            // The root is always evaluated.
            playouts: playouts.map(|playouts| playouts.max(1)),
            work: limits.work,
        }
    }

    pub(crate) fn is_limited(self) -> bool {
        self != Self::default()
    }

    /// With a budget for each side, the playouts that go with one alpha-beta node.
    pub(crate) fn playouts_per_node(self) -> Option<f64> {
        Some(self.playouts? as f64 / self.nodes?.max(1) as f64)
    }

    pub(crate) fn are_separate(self) -> bool {
        self.playouts_per_node().is_some()
    }
}
