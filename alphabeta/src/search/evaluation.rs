//! The static score of a node.

use engine_core::value::{self, MAX_EVALUATION, Value};

use super::{Negamax, Node};
use crate::isa::Isa;

impl<I: Isa> Negamax<'_, I> {
    /// Scores a node that is not in check.
    #[inline(always)]
    pub fn evaluate(&mut self, node: &mut Node) {
        let position = node.position;
        let evaluation = match node.entry.evaluation {
            Some(stored) => stored,
            None => self.evaluator.score(position).value(),
        };
        let rows = self.stack.continuations(node.ply);
        node.evaluation = Some(evaluation);
        node.correction = self
            .experience
            .corrections
            .estimate(position, &rows, self.params);
        let objective = self.fifty_move_damping(evaluation, position.halfmoves()) + node.correction;
        node.static_value = (self.contempt.after_trades(position, objective))
            .clamp(-MAX_EVALUATION, MAX_EVALUATION);
        let entry = &node.entry;
        node.estimate = if entry.settles(node.static_value) && !value::is_decisive(entry.value) {
            entry.value
        } else {
            node.static_value
        };
    }

    /// An advantage that makes no progress is worth less and less.
    #[inline(always)]
    fn fifty_move_damping(&self, evaluation: Value, halfmoves: u32) -> Value {
        evaluation * (1024 - halfmoves.min(100) as i32 * self.params.fifty_move_damping) / 1024
    }

    #[inline(always)]
    pub fn is_improving(&self, node: &Node) -> bool {
        let earlier = |plies_back| self.stack.before(node.ply, plies_back).static_value;
        earlier(2)
            .or(earlier(4))
            .is_some_and(|earlier| node.static_value > earlier)
    }

    /// What the side to move gained, by the static scores, from the opponent's last move.
    #[inline(always)]
    pub fn swing(&self, node: &Node) -> Option<Value> {
        let theirs = self.stack.before(node.ply, 1).static_value?;
        Some(node.static_value + theirs)
    }
}
