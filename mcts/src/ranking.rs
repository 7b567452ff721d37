//! The tree's own order of preference, and its principal variation.

use std::cmp::Reverse;

use engine_core::Move;

use crate::proof::Certainty;
use crate::{Bars, EdgeSet, EdgeView, NodeView};

/// From worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Loses(Certainty),
    Blocked,
    Open,
    Wins(Certainty),
}

fn preference(edge: &EdgeView<'_>, blocked: EdgeSet) -> impl Ord + use<> {
    let reply = edge.child.and_then(|child| child.node.certainty());
    let standing = match reply.map(Certainty::for_parent) {
        Some(result) if result > Certainty::Draw => Standing::Wins(result),
        Some(result) if result < Certainty::Draw => Standing::Loses(result),
        _ if blocked.contains(edge.index) => Standing::Blocked,
        _ => Standing::Open,
    };
    let q_millionths = edge.wdl().map_or(0, |wdl| (wdl.q() * 1e6) as i32);
    (standing, edge.visits(), q_millionths, Reverse(edge.index))
}

impl<'t> NodeView<'t> {
    /// The edges from best to worst: proven wins, open moves, blocked moves, proven losses. Proofs
    /// go by their distance. Otherwise visits decide, then value, then prior.
    pub fn ranked_edges(self, blocked: EdgeSet) -> Vec<EdgeView<'t>> {
        let mut edges: Vec<EdgeView<'t>> = self.edges().collect();
        edges.sort_by_cached_key(|edge| Reverse(preference(edge, blocked)));
        edges
    }
}

impl EdgeView<'_> {
    /// This root move, then the best visited move at each node below it.
    pub fn principal_variation(&self, bars: Option<&Bars>) -> Vec<Move> {
        let mut line = vec![self.played];
        let mut reached = self.child;
        while let Some(view) = reached {
            let blocked = view.blocked_edges(bars, &line, EdgeSet::default());
            let best = view.edges().max_by_key(|edge| preference(edge, blocked));
            let Some(best) = best.filter(|edge| edge.visits() > 0) else {
                break;
            };
            line.push(best.played);
            reached = best.child;
        }
        line
    }
}
