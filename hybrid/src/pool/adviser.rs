//! The tree's opinions of the positions near the root, as advice for one thread's root search.

use std::collections::HashMap;

use alphabeta::Advice;
use engine_core::Position;
use mcts::{EdgeSet, EdgeView, NodeView};

use crate::search::Search;

/// Only nodes with this part of the root's visits give advice, which bounds the time and memory.
const LEAST_PART: u64 = 256;
const LEAST_VISITS: u64 = 2;
/// The advice is renewed once the tree has grown by this part.
const GROWTH_PART: u64 = 8;
/// The policy counts as this many visits.
const PRIOR_VISITS: f32 = 16.0;
const LEAST_SHARE: f32 = 0.002;

/// A copy, so that the search need not lock the tree.
#[derive(Default)]
pub(super) struct Adviser {
    by_key: HashMap<u64, Advice>,
    root_visits: u64,
    /// How far from the root the advice reaches.
    pub(super) plies: usize,
}

impl Adviser {
    pub(super) fn advice(&self, position: &Position) -> Option<&Advice> {
        self.by_key.get(&position.key())
    }

    pub(super) fn renew(&mut self, search: &Search) {
        let weight = search.trust().map_or(0.0, |trust| trust.advice_weight);
        if weight == 0.0 {
            self.plies = 0;
            return;
        }
        self.plies = search.task.config.hybrid.advice_plies as usize;
        let bars = search.desk.bars();
        let Some(tree) = search.tree.read() else {
            return;
        };
        let visits = tree.root().visits();
        if visits <= self.root_visits + self.root_visits / GROWTH_PART {
            return;
        }
        self.root_visits = visits;
        self.by_key.clear();

        let least = LEAST_VISITS.max(visits / LEAST_PART);
        let mut waiting = vec![(tree.root(), *search.task.game.position(), Vec::new())];
        while let Some((node, position, line)) = waiting.pop() {
            let blocked = node.blocked_edges(bars.as_deref(), &line, EdgeSet::default());
            let edges: Vec<EdgeView<'_>> = node.edges().collect();
            if let Some(advice) = opinion(node, &edges, blocked, weight) {
                self.by_key.insert(position.key(), advice);
            }
            if line.len() + 1 < self.plies {
                waiting.extend(edges.iter().filter_map(|edge| {
                    let child = edge.child.filter(|child| child.visits() >= least)?;
                    let line = [&line[..], &[edge.played]].concat();
                    Some((child, position.after(edge.played), line))
                }));
            }
        }
    }
}

/// A vetoed move's visits do not count. `None` if no others are left.
fn opinion(
    node: NodeView<'_>,
    edges: &[EdgeView<'_>],
    blocked: EdgeSet,
    weight: f64,
) -> Option<Advice> {
    let visits = |edge: &EdgeView<'_>| u64::from(!blocked.contains(edge.index)) * edge.visits();
    // Reversed, so that a tie goes to the higher prior.
    let favourite = edges.iter().rev().max_by_key(|edge| visits(edge))?;
    let total = node.visits() as f32 + PRIOR_VISITS;
    let surprises = edges.iter().map(|edge| {
        let share = (visits(edge) as f32 + PRIOR_VISITS * edge.prior) / total;
        (edge.played, (-10.0 * share.max(LEAST_SHARE).log2()) as i32)
    });
    (visits(favourite) > 0).then(|| Advice {
        favourite: favourite.played,
        surprises: surprises.collect(),
        weight: (100.0 * weight) as i32,
    })
}
