//! Futility pruning: near the leaves, a move that cannot lift the static score to alpha is skipped.

use engine_core::{Move, Position, Value, exchange_value};

use crate::isa::Isa;
use crate::search::{Candidate, Negamax, Node, is_win};

impl<I: Isa> Negamax<'_, I> {
    /// The most that the move could be worth, if that is too little. `depth` is its prospective
    /// depth.
    #[inline(always)]
    pub fn futility(&self, node: &Node, candidate: &Candidate, depth: i32) -> Option<Value> {
        let params = self.params;
        if node.in_check
            || candidate.gives_check
            || candidate.played.promotion().is_some()
            || depth >= params.futility_depth
            || is_win(node.alpha)
        {
            return None;
        }
        let margin = if candidate.is_noisy {
            params.futility_noisy_margin
                + params.futility_noisy_slope * depth
                + self.victim_value(node.position, candidate.played)
        } else {
            params.futility_margin
                + params.futility_slope * depth
                + candidate.history * params.futility_history_weight / 1024
        };
        Some(node.static_value + margin).filter(|&hope| hope <= node.alpha)
    }

    /// What the captured piece is worth on the search's scale.
    #[inline(always)]
    pub fn victim_value(&self, position: &Position, played: Move) -> Value {
        position.captured(played).map_or(0, exchange_value) * self.params.material_scale / 16
    }
}
