//! The zero-window search behind a veto.

use engine_core::value::{MATE, Value};
use engine_core::{Move, Position};

use super::{Request, Search};
use crate::isa::Isa;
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
}
