//! Reductions of a whole node.

use engine_core::{Move, value};

use crate::isa::Isa;
use crate::search::{Negamax, Node};

impl<I: Isa> Negamax<'_, I> {
    /// A node that should have a best move, and has none stored, is searched a ply less: it is
    /// costly now, and will have one next time.
    #[inline(always)]
    pub fn internal_iterative_reduction(&self, node: &Node) -> i32 {
        i32::from(
            (node.is_pv || node.is_cut)
                && node.hash_move == Move::NULL
                && node.depth >= self.params.internal_reduction_depth,
        )
    }

    /// Once a move has raised alpha, the rest are less likely to.
    #[inline(always)]
    pub fn alpha_raise_reduction(&self, node: &Node) -> i32 {
        i32::from(
            (self.params.alpha_raise_least_depth..self.params.alpha_raise_depth)
                .contains(&node.depth)
                && !value::is_decisive(node.alpha),
        ) * self.params.alpha_raise_plies.min(node.depth - 1)
    }
}
