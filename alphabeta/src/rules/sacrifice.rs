//! Mates by sacrifice: far ahead, material says little about a move, so forcing checks are spared
//! the rules that would hide one.

use engine_core::Move;

use crate::isa::Isa;
use crate::search::{Negamax, Node, is_win};

impl<I: Isa> Negamax<'_, I> {
    #[inline(always)]
    pub fn seeks_sacrifice(&self, node: &Node) -> bool {
        node.alpha >= self.params.sacrifice_lead
    }

    /// Whether a move that gives check is neither pruned nor reduced. With a mate in hand only a
    /// quicker one matters, and any check may start it.
    #[inline(always)]
    pub fn spares_check(&self, node: &Node, check: Move) -> bool {
        is_win(node.alpha) || self.seeks_sacrifice(node) && self.is_forcing(node, check)
    }

    #[cold]
    fn is_forcing(&self, node: &Node, check: Move) -> bool {
        node.position.after(check).move_list().len() <= self.params.sacrifice_replies as usize
    }
}
