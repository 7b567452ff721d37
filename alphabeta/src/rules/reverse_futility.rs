//! Reverse futility: a shallow node far above beta is taken to stay there.

use engine_core::Value;

use crate::isa::Isa;
use crate::ordering::Threats;
use crate::search::{Negamax, Node, is_loss, temper};

impl<I: Isa> Negamax<'_, I> {
    #[inline(always)]
    pub fn reverse_futility(&self, node: &Node, threats: &Threats) -> Option<Value> {
        let params = self.params;
        let opponent_slipped = self.swing(node).is_some_and(|swing| swing > 0);
        let margin = params.reverse_futility_slope * node.depth
            + params.reverse_futility_curve * node.depth * node.depth
            + i32::from(threats.endanger(node.position)) * params.reverse_futility_endangered
            - i32::from(node.improving) * params.reverse_futility_improving
            - i32::from(opponent_slipped) * params.reverse_futility_slipped
            + node.correction.abs() * params.reverse_futility_correction / 16;
        (!node.was_pv
            && node.depth <= params.reverse_futility_depth
            && node.estimate - margin.max(0) >= node.beta
            && !is_loss(node.beta))
        .then(|| {
            temper(
                node.estimate,
                node.beta,
                params.reverse_futility_kept_excess,
            )
        })
    }
}
