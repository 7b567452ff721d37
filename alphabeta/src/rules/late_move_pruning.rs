//! Late move pruning: a shallow node tries only its first few quiet moves.

use crate::isa::Isa;
use crate::search::{Candidate, Negamax, Node};

impl<I: Isa> Negamax<'_, I> {
    /// Whether no quiet move after this one is worth trying.
    #[inline(always)]
    pub fn late_move_pruning(&self, node: &Node, candidate: &Candidate) -> bool {
        let params = self.params;
        let allowance = params.late_move_base + params.late_move_slope * node.depth * node.depth;
        let is_promising = node.improving || node.static_value >= node.beta;
        candidate.count >= allowance >> (5 - i32::from(is_promising))
    }
}
