//! Futility pruning: near the leaves, a move that cannot lift the static score to alpha is skipped.

use engine_core::{Move, Position, Value, exchange_value};

use crate::isa::Isa;
use crate::search::{Candidate, Node, Search, is_win};

impl<I: Isa> Search<'_, I> {
    /// `depth` is the move's prospective depth.
    #[inline(always)]
    pub fn quiet_futility(&self, node: &Node, candidate: &Candidate, depth: i32) -> bool {
        let params = self.params;
        let margin = params.futility_margin + params.futility_slope * depth;
        self.may_be_futile(node, candidate, depth) && node.static_value + margin <= node.alpha
    }

    #[inline(always)]
    pub fn noisy_futility(&self, node: &Node, candidate: &Candidate, depth: i32) -> bool {
        let params = self.params;
        let margin = params.futility_noisy_margin
            + params.futility_noisy_slope * depth
            + self.victim_value(node.position, candidate.played);
        self.may_be_futile(node, candidate, depth)
            && candidate.played.promotion().is_none()
            && node.static_value + margin <= node.alpha
    }

    #[inline(always)]
    fn may_be_futile(&self, node: &Node, candidate: &Candidate, depth: i32) -> bool {
        !node.in_check
            && !is_win(node.alpha)
            && !candidate.gives_check
            && depth < self.params.futility_depth
    }

    /// What the captured piece is worth on the search's scale.
    #[inline(always)]
    pub fn victim_value(&self, position: &Position, played: Move) -> Value {
        position.captured(played).map_or(0, exchange_value) * self.params.material_scale / 16
    }
}
