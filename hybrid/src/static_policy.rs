//! Priors and values from a static evaluator, for a tree that has no net.

use std::sync::Arc;

use engine_core::value::{self, UNITS_PER_CENTIPAWN, Value};
use engine_core::{
    EvaluatorError, EvaluatorSession, Leaf, Move, MoveList, PolicyValueEvaluator, Position,
    Prediction, StaticEvaluator, Wdl, exchange_value,
};

/// The centipawns that make one move e times as likely as another.
const POLICY_SPREAD: f32 = 45.0;
/// A greater static gain or loss says no more about how likely a move is.
const MAX_POLICY_SWING: i32 = 200;
const CHECK_BONUS: i32 = 40;
/// Wider than a search's, since a static score is far less sure.
const VALUE_SPREAD: f32 = 90.0;
const MAX_CAPTURE_PLIES: u32 = 6;

/// A move's prior follows the static score after it; a leaf's value is its score once the good
/// captures are played out.
pub(crate) struct StaticPolicy(Arc<dyn StaticEvaluator>);

impl StaticPolicy {
    pub(crate) fn new(evaluator: Arc<dyn StaticEvaluator>) -> Self {
        Self(evaluator)
    }
}

impl PolicyValueEvaluator for StaticPolicy {
    fn session(&self) -> Result<Box<dyn EvaluatorSession>, EvaluatorError> {
        Ok(Box::new(Session {
            evaluator: self.0.fork(),
            ready: Vec::new(),
        }))
    }

    fn nominal_cost(&self) -> u32 {
        20
    }
}

struct Session {
    evaluator: Box<dyn StaticEvaluator>,
    ready: Vec<Prediction>,
}

impl EvaluatorSession for Session {
    fn submit(&mut self, leaves: &[Leaf<'_>]) -> Result<(), EvaluatorError> {
        self.ready = leaves.iter().map(|leaf| self.predict(leaf)).collect();
        Ok(())
    }

    fn collect(&mut self) -> Result<Vec<Prediction>, EvaluatorError> {
        Ok(std::mem::take(&mut self.ready))
    }
}

impl Session {
    fn predict(&mut self, leaf: &Leaf<'_>) -> Prediction {
        let position = leaf.position();
        self.evaluator.reset(position);
        let settled = self.settle(
            position,
            -value::MAX_EVALUATION,
            value::MAX_EVALUATION,
            MAX_CAPTURE_PLIES,
        );
        let standing = if position.is_check() {
            settled
        } else {
            self.evaluator.score(position).value()
        };
        let logits = leaf
            .moves()
            .iter()
            .map(|&played| self.gain(position, played, standing) as f32 / POLICY_SPREAD);
        let centipawns = settled as f32 / UNITS_PER_CENTIPAWN as f32;
        Prediction::new(
            Wdl::from_centipawns(centipawns, VALUE_SPREAD),
            logits.collect(),
        )
    }

    /// In centipawns.
    fn gain(&mut self, position: &Position, played: Move, standing: Value) -> i32 {
        let next = position.after(played);
        let gain = if next.is_check() {
            CHECK_BONUS + position.captured(played).map_or(0, exchange_value)
        } else {
            self.evaluator.push(position, played, &next);
            let reply = self.evaluator.score(&next).value();
            self.evaluator.pop();
            (-reply - standing) / UNITS_PER_CENTIPAWN
        };
        let hangs = !position.exchange_at_least(played, 0);
        let at_risk = position
            .role_at(played.from())
            .filter(|_| hangs)
            .map_or(0, exchange_value);
        (gain - at_risk).clamp(-MAX_POLICY_SWING, MAX_POLICY_SWING)
    }

    fn settle(
        &mut self,
        position: &Position,
        mut alpha: Value,
        beta: Value,
        plies_left: u32,
    ) -> Value {
        let mut moves = MoveList::new();
        if position.is_check() {
            moves = position.move_list();
        } else {
            alpha = alpha.max(self.evaluator.score(position).value());
            if alpha >= beta || plies_left == 0 {
                return alpha;
            }
            position.noisy_moves(|capture| moves.push(capture));
            moves.retain(|capture| position.exchange_at_least(*capture, 0));
        }
        moves.sort_by_key(|&played| -position.captured(played).map_or(0, exchange_value));
        for played in moves {
            let next = position.after(played);
            // Checks that answer checks could go on without end.
            if plies_left == 0 && next.is_check() {
                continue;
            }
            self.evaluator.push(position, played, &next);
            alpha = alpha.max(-self.settle(&next, -beta, -alpha, plies_left.saturating_sub(1)));
            self.evaluator.pop();
            if alpha >= beta {
                break;
            }
        }
        alpha
    }
}
