//! What the two evaluators say of a position, with no search.

use engine_core::{Evaluation, EvaluatorError, Game, Leaf, Position, Prediction};

use super::Searcher;

impl Searcher {
    /// The static evaluator's score. It has none for a position in check.
    #[doc(hidden)]
    pub fn static_opinion(&self, position: &Position) -> Option<Evaluation> {
        (!position.is_check()).then(|| {
            let mut evaluator = self.evaluators.static_evaluator.fork();
            evaluator.reset(position);
            evaluator.score(position)
        })
    }

    /// The policy/value evaluator's prediction, with logits in the order of
    /// [`Position::legal_moves`]. It has none for a position with no move.
    #[doc(hidden)]
    pub fn policy_opinion(&self, game: &Game) -> Result<Option<Prediction>, EvaluatorError> {
        let moves = game.position().move_list();
        if moves.is_empty() {
            return Ok(None);
        }
        let mut session = self.evaluators.policy.session()?;
        session.submit(Leaf::new(game.positions(), &[], &moves).as_slice())?;
        Ok(session.collect()?.pop())
    }
}
