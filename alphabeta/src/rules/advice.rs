//! Advice: near the root, another search's opinion orders the moves and shifts their reductions.

use engine_core::Move;

use crate::isa::Isa;
use crate::search::{Negamax, Node};

impl<I: Isa> Negamax<'_, I> {
    /// Makes the favourite the killer, which brings it forward.
    #[inline(always)]
    pub fn take_advice(&mut self, node: &mut Node) {
        if let Some(advice) = self.meter.advice(node.ply, node.position) {
            node.is_advised = true;
            self.stack.at(node.ply).killer = advice.favourite;
        }
    }

    /// What the advice adds to a move's reduction, in 1024ths of a ply.
    #[inline(always)]
    pub fn advised_reduction(&self, node: &Node, played: Move) -> i32 {
        let advice = node
            .is_advised
            .then(|| self.meter.advice(node.ply, node.position));
        let Some(advice) = advice.flatten() else {
            return 0;
        };
        let params = self.params;
        let found = advice.surprises.iter().find(|(other, _)| *other == played);
        let excess = found.map_or(0, |(_, surprise)| surprise - params.advice_usual_surprise);
        let bonus = i32::from(played == advice.favourite) * params.advice_bonus;
        (excess * params.advice_slope - bonus) * advice.weight / 100
    }
}
