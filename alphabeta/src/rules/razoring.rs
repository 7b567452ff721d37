//! Razoring: a shallow node far below alpha is left to quiescence.

use engine_core::value::{self, Value};

use crate::isa::Isa;
use crate::search::{Negamax, Node, Request};

impl<I: Isa> Negamax<'_, I> {
    #[inline(always)]
    pub fn razoring(&mut self, node: &Node) -> Option<Value> {
        let params = self.params;
        let margin = params.razoring_margin + params.razoring_slope * node.depth * node.depth;
        if node.depth > params.razoring_depth
            || node.estimate + margin > node.alpha
            || value::is_decisive(node.alpha)
            || self.seeks_sacrifice(node)
        {
            return None;
        }
        let request = Request::zero_window(node.ply, 0, node.beta, false);
        Some(self.search::<false>(node.position, request))
    }
}
