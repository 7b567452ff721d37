//! Upcoming repetition: a side that can repeat a position has at least a draw, seen a ply early.

use engine_core::value::Value;

use crate::isa::Isa;
use crate::search::{Negamax, Node};

impl<I: Isa> Negamax<'_, I> {
    #[inline(always)]
    pub fn upcoming_repetition(&self, node: &mut Node) -> Option<Value> {
        let draw = self.contempt.draw(node.position);
        if node.alpha >= draw || node.is_singular_search() || !self.keys.can_repeat(node.position) {
            return None;
        }
        // A window that ends just under the draw lets the repeating move into the variation.
        node.alpha = draw - 1;
        (node.beta <= draw).then_some(draw)
    }
}
