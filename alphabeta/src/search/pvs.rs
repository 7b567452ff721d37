//! A node of the main search, from entry to its move loop.

use engine_core::value::{DRAW, MAX_PLY, Value};
use engine_core::{Move, Position};

use super::{Negamax, Node, Request};
use crate::isa::Isa;
use crate::ordering::{Checks, Hints, Threats};
use crate::rules::mate_distance_pruning;
use crate::table::Kind;

impl<I: Isa> Negamax<'_, I> {
    /// A node below the root that has depth left.
    #[inline(always)]
    pub(super) fn pvs<const PV: bool>(&mut self, position: &Position, request: Request) -> Value {
        let mut node = Node::new(position, request, PV);
        if let Some(value) = self
            .enter(&mut node)
            .or_else(|| mate_distance_pruning(&mut node))
        {
            return value;
        }

        // This fills the wait for the table's bucket.
        let hints = self.hints(&node);
        self.probe_table(&mut node);
        node.adopt_hash_move();
        if self.hash_cutoff(&node) {
            self.learn_hash_cutoff(&node, &hints.threats);
            return node.entry.value;
        }
        if node.hash_move != Move::NULL {
            self.table.prefetch_after(position, node.hash_move);
        }
        let limits = match self.probe_tablebases(&mut node) {
            Ok(limits) => limits,
            Err(value) => return value,
        };

        self.prepare(&mut node);
        if !node.in_check && !node.is_singular_search() {
            self.learn_swing(&node);
            if !PV && let Some(value) = self.prune_node(&node, &hints) {
                return value;
            }
        }
        node.depth -= self.internal_iterative_reduction(&node);
        if !PV && let Some(value) = self.hash_probcut(&node) {
            return value;
        }
        self.search_moves::<PV>(&mut node, &hints, limits)
    }

    /// The start of every node. Returns its value if the rules of chess or the stack decide it.
    #[inline(always)]
    pub fn enter(&mut self, node: &mut Node) -> Option<Value> {
        if node.is_pv {
            self.stack.clear_variation(node.ply);
            self.selective_depth = self.selective_depth.max(node.ply);
        }
        if self.keys.is_draw(node.position) {
            return Some(self.contempt.draw(node.position));
        }
        if node.ply >= MAX_PLY - 1 {
            return Some(if node.in_check {
                DRAW
            } else {
                self.evaluator.score(node.position).value()
            });
        }
        self.upcoming_repetition(node)
    }

    /// Scores the node and readies the frames that its children use.
    #[inline(always)]
    pub fn prepare(&mut self, node: &mut Node) {
        if !node.in_check {
            self.evaluate(node);
            node.improving = self.is_improving(node);
            if node.entry.evaluation.is_none() {
                self.store(node, -1, Kind::Unknown, 0, Move::NULL);
            }
        }
        self.take_advice(node);
        let frame = self.stack.at(node.ply);
        frame.static_value = (!node.in_check).then_some(node.static_value);
        frame.was_pv = node.was_pv;
        frame.move_count = 0;
        self.stack.at(node.ply + 1).killer = Move::NULL;
        self.stack.at(node.ply + 2).cutoffs = 0;
    }

    #[inline(always)]
    pub fn hints<'p>(&self, node: &Node<'p>) -> Hints<'p> {
        Hints {
            position: node.position,
            threats: Threats::against_mover(node.position),
            checks: Checks::for_mover(node.position),
            rows: self.stack.continuations(node.ply),
        }
    }

    /// The rules that can settle a zero-window node without its move loop.
    #[inline(always)]
    fn prune_node(&mut self, node: &Node, hints: &Hints) -> Option<Value> {
        if let Some(value) = self.razoring(node) {
            return Some(value);
        }
        if let Some(value) = self.reverse_futility(node, &hints.threats) {
            return Some(value);
        }
        if let Some(value) = self.null_move(node) {
            return Some(value);
        }
        self.probcut(node, hints)
    }
}
