//! The zero-window search behind a veto.

use engine_core::value::{MATE, Value, mate_in};
use engine_core::{Move, Position};

use super::{Node, Request, Search};
use crate::isa::Isa;
use crate::table::Kind;
use crate::{Bound, MAX_DEPTH};

impl<I: Isa> Search<'_, I> {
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
