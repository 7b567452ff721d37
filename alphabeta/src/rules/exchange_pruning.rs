//! SEE pruning: a move that loses more material than the remaining depth could justify is skipped.

use crate::isa::Isa;
use crate::search::{Candidate, Negamax, Node};

impl<I: Isa> Negamax<'_, I> {
    /// `depth` is the move's prospective depth.
    #[inline(always)]
    pub fn exchange_pruning(&self, node: &Node, candidate: &Candidate, depth: i32) -> bool {
        let params = self.params;
        let allowed_loss = if candidate.is_noisy {
            let credit = candidate.history * params.exchange_history_weight / 1024;
            (params.exchange_noisy_loss * node.depth + credit).max(0)
        } else if candidate.gives_check {
            params.exchange_noisy_loss * node.depth
        } else {
            params.exchange_quiet_loss * depth * depth
        };
        // A piece that uncovers a check can seldom be taken.
        node.depth <= params.exchange_depth
            && !candidate.is_discovered_check
            && !node
                .position
                .exchange_at_least(candidate.played, -allowed_loss)
    }
}
