//! Null move: if passing still beats beta, a real move surely does, barring zugzwang.

use engine_core::Move;
use engine_core::value::{self, Value};

use crate::isa::Isa;
use crate::search::{Negamax, Node, Request, is_win};

impl<I: Isa> Negamax<'_, I> {
    #[inline(always)]
    pub fn null_move(&mut self, node: &Node) -> Option<Value> {
        let params = self.params;
        let needed = node.beta + params.null_margin
            - params.null_margin_slope * node.depth
            - i32::from(node.improving) * params.null_improving;
        if !node.is_cut
            || node.depth < params.null_depth
            || node.estimate < node.beta
            || node.static_value < needed
            || node.ply < self.first_null_ply
            || value::is_decisive(node.beta)
            || self.stack.before(node.ply, 1).played == Move::NULL
            || !node.has_pieces()
        {
            return None;
        }
        let lead =
            ((node.estimate - node.beta) * params.null_lead_weight).min(params.null_lead_limit);
        let reduction = params.null_reduction + node.depth * params.null_reduction_slope + lead;
        let depth = node.depth - reduction / 1024;

        let mut child = *node.position;
        child.play_null();
        self.descend(node.position, node.ply, Move::NULL, &child);
        let request = Request::zero_window(node.ply + 1, depth, 1 - node.beta, false);
        let value = -self.search::<false>(&child, request);
        self.ascend();
        if value < node.beta || self.is_aborted() {
            return None;
        }
        // A pass proves no mate.
        let value = if is_win(value) { node.beta } else { value };
        self.verify_null_move(node, depth).then_some(value)
    }

    /// At a deep node, repeats the reduced search with real moves only.
    #[inline(always)]
    fn verify_null_move(&mut self, node: &Node, depth: i32) -> bool {
        if node.depth < self.params.null_verification_depth || self.first_null_ply > 0 {
            return true;
        }
        self.first_null_ply = node.ply + 1 + depth.max(0) as usize;
        let request = Request::zero_window(node.ply, depth, node.beta, false);
        let value = self.search::<false>(node.position, request);
        self.first_null_ply = 0;
        value >= node.beta
    }
}
