//! Which move is checked next: the one with the highest node weight / compute time.
//!
//! The weight belongs to the node, so the queues hold nodes, each ranked by its cheapest edge.
//! A move's first check has no time to divide by, and these would starve all others when the tree
//! outruns the workers. So they have a queue of their own, and deeper checks a share of the work.

use std::collections::HashMap;

use engine_core::Move;
use engine_core::value;
use mcts::{Bars, EdgeSet, EdgeView, NodeId, NodeView, PackedVerdict, Tree};
use priority_queue::PriorityQueue;

use super::Check;
use crate::VetoSchedule;
use crate::settings::Config;

/// The nodes that a first check is expected to take.
const FIRST_CHECK_COST: f32 = 60.0;
/// Repeating a check against a new bar finds most of its work in the hash table.
const RECHECK_DISCOUNT: f32 = 0.25;
/// Leaves a check room to search within alpha-beta's longest line.
const MAX_LINE: usize = 120;
const MAX_DEPTH: u8 = 100;
const MAX_URGENT: usize = 256;

/// What the scheduler reads.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub(super) config: &'a Config,
    pub(super) tree: &'a Tree,
    pub(super) bars: &'a Bars,
    pub(super) root_moves: &'a [Move],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Queue {
    First,
    Deeper,
}

/// A node's next check in one queue.
#[derive(Clone, Copy)]
struct Candidate<'t> {
    edge: EdgeView<'t>,
    depth: u8,
    time: f32,
}

pub(super) struct Scheduler {
    /// Indexed by `Queue`. Positive floats are ordered as their bits are.
    queues: [PriorityQueue<NodeId, u32>; 2],
    capacity: usize,
    /// Edges that go ahead of both queues, each with the depth that it should reach.
    urgent: Vec<(NodeId, u8, u8)>,
    with_workers: HashMap<NodeId, EdgeSet>,
    /// The work owed to deeper checks while first checks wait.
    deepening_credit: f32,
}

impl Scheduler {
    pub(super) fn new(capacity: usize) -> Self {
        Self {
            queues: Default::default(),
            capacity,
            urgent: Vec::new(),
            with_workers: HashMap::new(),
            deepening_credit: 0.0,
        }
    }

    /// Nodes with a move that awaits its first check.
    pub(super) fn backlog(&self) -> usize {
        self.queues[Queue::First as usize].len()
    }

    /// Queues a node by its present weight and verdicts, or ranks it anew.
    pub(super) fn consider(&mut self, view: View<'_>, node: NodeView<'_>) {
        let candidates = self.candidates(view, node, &node.line());
        for (queue, candidate) in self.queues.iter_mut().zip(candidates) {
            match candidate {
                Some(candidate) => {
                    queue.push(node.id(), (node.visits() as f32 / candidate.time).to_bits())
                }
                None => queue.remove(&node.id()).map(|(_, priority)| priority),
            };
            if queue.len() > self.capacity {
                // A dropped node comes back when it is visited more.
                *queue = std::mem::take(queue)
                    .into_sorted_iter()
                    .take(self.capacity * 3 / 4)
                    .collect();
            }
        }
    }

    /// Considers every node that has at least one part in `parts` of the root's visits.
    pub(super) fn consider_heaviest(&mut self, view: View<'_>, parts: u64) {
        let least = (view.tree.root().visits() / parts).max(1);
        let mut heavy = vec![view.tree.root()];
        while let Some(node) = heavy.pop() {
            self.consider(view, node);
            heavy.extend(node.children().filter(|child| child.visits() >= least));
        }
    }

    /// Has an edge checked to `depth` ahead of its turn.
    pub(super) fn hasten(&mut self, node: NodeId, edge: u8, depth: u8) {
        if self.urgent.len() < MAX_URGENT {
            self.urgent.push((node, edge, depth.min(MAX_DEPTH)));
        }
    }

    /// Takes the next check, with the nodes that it is expected to cost.
    pub(super) fn next(&mut self, view: View<'_>) -> Option<(Check, f32)> {
        let (node, line, candidate) = self.next_urgent(view).or_else(|| self.next_queued(view))?;
        let bar = view.bars.after(&line);
        let check = Check::new(node, line, &candidate.edge, candidate.depth, bar);
        self.with_workers
            .entry(check.node)
            .or_default()
            .set(check.edge, true);
        self.consider(view, node);
        Some((check, candidate.time))
    }

    /// Notes that a check has come back, so that its edge can be checked again.
    pub(super) fn release(&mut self, check: &Check) {
        if let Some(edges) = self.with_workers.get_mut(&check.node) {
            edges.set(check.edge, false);
            if *edges == EdgeSet::default() {
                self.with_workers.remove(&check.node);
            }
        }
    }

    fn next_urgent<'t>(
        &mut self,
        view: View<'t>,
    ) -> Option<(NodeView<'t>, Vec<Move>, Candidate<'t>)> {
        while let Some((id, index, depth)) = self.urgent.pop() {
            let Some(node) = view.tree.node(id) else {
                continue;
            };
            let Some(edge) = node.edges().nth(index.into()) else {
                continue;
            };
            if edge.verdict.depth < depth && !self.busy_edges(id).contains(index) {
                let time = edge.verdict.cost.max(FIRST_CHECK_COST);
                return Some((node, node.line(), Candidate { edge, depth, time }));
            }
        }
        None
    }

    fn next_queued<'t>(
        &mut self,
        view: View<'t>,
    ) -> Option<(NodeView<'t>, Vec<Move>, Candidate<'t>)> {
        loop {
            let contested = self.queues.iter().all(|queue| !queue.is_empty());
            let deepen = self.backlog() == 0 || contested && self.deepening_credit > 0.0;
            let queue = if deepen { Queue::Deeper } else { Queue::First };
            let (id, _) = self.queues[queue as usize].pop()?;
            let Some(node) = view.tree.node(id) else {
                continue;
            };
            let line = node.line();
            let Some(candidate) = self.candidates(view, node, &line)[queue as usize] else {
                continue;
            };
            if contested {
                let share = view.config.hybrid.check_deepening_share as f32 / 100.0;
                self.deepening_credit += candidate.time * if deepen { share - 1.0 } else { share };
            }
            return Some((node, line, candidate));
        }
    }

    fn busy_edges(&self, node: NodeId) -> EdgeSet {
        self.with_workers.get(&node).copied().unwrap_or_default()
    }

    /// For each queue: the likeliest move with no verdict, and the cheapest move with one.
    fn candidates<'t>(
        &self,
        view: View<'_>,
        node: NodeView<'t>,
        line: &[Move],
    ) -> [Option<Candidate<'t>>; 2] {
        let (mut first, mut deeper) = (None, None::<Candidate<'t>>);
        if line.len() > MAX_LINE {
            return [None, None];
        }
        let bar = view.bars.after(line);
        let protected = view.bars.protected_edges(node, line);
        let busy = self.busy_edges(node.id());
        let searched =
            |edge: &EdgeView<'_>| !line.is_empty() || view.root_moves.contains(&edge.played);
        for edge in node
            .edges()
            .filter(|edge| !busy.contains(edge.index) && searched(edge))
        {
            let verdict = edge.verdict;
            if verdict.depth == 0 {
                if first.is_none() && is_due(view.config, &edge) {
                    first = Some(Candidate {
                        edge,
                        depth: view.config.veto_depth,
                        time: FIRST_CHECK_COST,
                    });
                }
            } else if !protected.contains(edge.index) && !is_final(verdict) {
                let (depth, time) = if verdict.passes(bar) || verdict.fails(bar) {
                    (verdict.depth + 1, verdict.cost)
                } else {
                    (verdict.depth, verdict.cost * RECHECK_DISCOUNT)
                };
                if deeper.is_none_or(|cheapest| time < cheapest.time) {
                    deeper = Some(Candidate { edge, depth, time });
                }
            }
        }
        [first, deeper]
    }
}

/// Whether the schedule gives this move a first check.
fn is_due(config: &Config, edge: &EdgeView<'_>) -> bool {
    config.schedule == VetoSchedule::Eager || edge.visits() >= config.hybrid.check_gate as u64
}

/// Whether no deeper check could change the verdict.
fn is_final(verdict: PackedVerdict) -> bool {
    verdict.depth >= MAX_DEPTH
        || verdict.passes(value::MAX_EVALUATION + 1)
        || verdict.fails(-value::MAX_EVALUATION)
}
