//! Searches of a single move: the zero-window one behind a veto, and one for its exact score.

use engine_core::value::{INFINITE, MATE, Value, mate_in};
use engine_core::{Move, Position};

use super::{Negamax, Node, Request};
use crate::isa::Isa;
use crate::table::Kind;
use crate::{Bound, Line, MAX_DEPTH};

impl<I: Isa> Negamax<'_, I> {
    /// Searches `played` as the root would search one of its later moves, without reduction.
    pub fn check(
        &mut self,
        position: &Position,
        played: Move,
        depth: u32,
        bar: Value,
    ) -> Option<Bound> {
        if !position.is_legal(played) || !self.meter.take_node(self.experience) {
            return None;
        }
        self.root_depth = depth.clamp(1, MAX_DEPTH) as i32;
        let bar = bar.clamp(1 - MATE, MATE);
        let child = position.after(played);
        self.descend(position, 0, played, &child);
        let request = Request::zero_window(1, self.root_depth - 1, 1 - bar, true);
        self.note_mate_in_one(&Node::new(&child, request, false));
        let value = -self.search::<false>(&child, request);
        self.ascend();
        if self.is_aborted() {
            None
        } else if value >= bar {
            Some(Bound::AtLeast(value))
        } else {
            Some(Bound::AtMost(value))
        }
    }

    /// Searches `played` as the root would search its first move.
    pub fn score(&mut self, position: &Position, played: Move, depth: u32) -> Option<Line> {
        if !position.is_legal(played) || !self.meter.take_node(self.experience) {
            return None;
        }
        let (child, last) = (position.after(played), depth.clamp(1, MAX_DEPTH) as i32);
        self.descend(position, 0, played, &child);
        let mut value = 0;
        // Every other depth is enough to order the moves.
        for depth in (2 - last % 2..=last).step_by(2) {
            self.root_depth = depth;
            let request = Request::full_window(1, depth - 1, -INFINITE, INFINITE);
            value = -self.search::<true>(&child, request);
        }
        self.ascend();
        (!self.is_aborted()).then(|| Line {
            value,
            is_lower_bound: false,
            moves: [&[played], self.stack.variation(1)].concat(),
        })
    }

    /// Puts a mating reply into the table, since a shallow search may prune it as a late move.
    fn note_mate_in_one(&mut self, node: &Node) {
        let mates = |&reply: &Move| node.position.after(reply).is_checkmate();
        if let Some(mate) = node.position.move_list().into_iter().find(mates) {
            self.store(
                node,
                self.root_depth,
                Kind::Exact,
                mate_in(node.ply + 1),
                mate,
            );
        }
    }
}
