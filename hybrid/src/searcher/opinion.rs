//! What the evaluators say of a position, with no search.

use engine_core::{Evaluation, EvaluatorError, Game, Leaf, Position, Prediction};

use super::Searcher;
use crate::{Error, Forecast};

impl Searcher {
    /// The static evaluator's score. It has none for a position in check.
    ///
    /// ```
    /// use hybrid::{Game, Searcher};
    ///
    /// let game = Game::from_fen("4k3/pp6/8/8/8/8/PP6/3QK3 w - - 0 1")?;
    /// let searcher = Searcher::builder().build()?;
    /// assert!(searcher.static_opinion(game.position()).unwrap().centipawns() > 300);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn static_opinion(&self, position: &Position) -> Option<Evaluation> {
        (!position.is_check()).then(|| {
            let mut evaluator = self.evaluators.static_evaluator.fork();
            evaluator.reset(position);
            evaluator.score(position)
        })
    }

    /// The policy/value evaluator's prediction, with logits in the order of
    /// [`Position::legal_moves`]. It has none for a position with no move.
    ///
    /// ```
    /// use hybrid::{Game, Searcher};
    ///
    /// let prediction = Searcher::builder().build()?.policy_opinion(&Game::new());
    /// assert_eq!(prediction.unwrap().unwrap().logits.len(), 20);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn policy_opinion(&self, game: &Game) -> Result<Option<Prediction>, EvaluatorError> {
        let moves = game.position().move_list();
        if moves.is_empty() {
            return Ok(None);
        }
        let mut session = self.evaluators.policy.session()?;
        session.submit(Leaf::new(game.positions(), &[], &moves).as_slice())?;
        Ok(session.collect()?.pop())
    }

    /// What people of a Lichess rating make of the game's current position, with no search. The
    /// embedded model takes a rating under 1100 as 1100, and one over 1900 as 1900.
    ///
    /// ```
    /// use hybrid::{Game, Searcher};
    ///
    /// let mut game = Game::new();
    /// game.play_uci("e2e4 e7e5 g1f3 g8f6 f3e5 b8c6")?;
    /// let forecast = Searcher::builder().build()?.forecast(&game, 1300)?;
    /// let (favourite, share) = forecast.moves[0];
    /// assert!(favourite.to_string() == "e5c6" && share > 0.5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn forecast(&self, game: &Game, rating: u32) -> Result<Forecast, Error> {
        let session = self.evaluators.people.at(rating).session();
        let forecast = session.and_then(|mut session| Forecast::of(&mut *session, game));
        forecast.map_err(|cause| Error::Forecast { cause })
    }
}
