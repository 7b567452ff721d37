//! History pruning: near the leaves, a quiet move with a very bad record is skipped.

use crate::isa::Isa;
use crate::search::{Candidate, Negamax, Node};

impl<I: Isa> Negamax<'_, I> {
    #[inline(always)]
    pub fn history_pruning(&self, node: &Node, candidate: &Candidate) -> bool {
        !candidate.is_noisy
            && !candidate.gives_check
            && candidate.history < -self.params.history_pruning_slope * node.depth
    }
}
