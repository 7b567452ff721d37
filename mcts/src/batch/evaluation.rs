//! The second half of a batch: from gathered leaves, through the evaluator, into the tree.

use engine_core::{EvaluatorError, EvaluatorSession, Game, Leaf};

use super::{Batch, Context, Pending};
use crate::Tree;
use crate::backup::withdraw;
use crate::prediction::{softmax, validate};
use crate::tally::Estimate;

impl Batch {
    /// Has the gathered leaves evaluated. After an error, `back_up` withdraws them.
    pub fn evaluate(
        &mut self,
        game: &Game,
        session: &mut dyn EvaluatorSession,
    ) -> Result<(), EvaluatorError> {
        self.submit(game, session)?;
        self.collect(game, session)
    }

    /// The first half of [`Batch::evaluate`]. Another batch can be gathered before the second.
    pub fn submit(
        &self,
        game: &Game,
        session: &mut dyn EvaluatorSession,
    ) -> Result<(), EvaluatorError> {
        match self.pending.as_slice() {
            [] => Ok(()),
            // A fast net takes one leaf at a time, and would feel an allocation.
            [only] => session.submit(self.leaf(game, only).as_slice()),
            _ => session.submit(&self.leaves(game).collect::<Vec<_>>()),
        }
    }

    /// The second half of [`Batch::evaluate`].
    pub fn collect(
        &mut self,
        game: &Game,
        session: &mut dyn EvaluatorSession,
    ) -> Result<(), EvaluatorError> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let predictions = session.collect()?;
        let (given, asked) = (predictions.len(), self.pending.len());
        if given != asked {
            return Err(format!("{given} predictions for {asked} positions").into());
        }
        self.leaves(game)
            .zip(&predictions)
            .try_for_each(|(leaf, prediction)| validate(&leaf, prediction))?;
        self.predictions = predictions;
        Ok(())
    }

    fn leaves<'a>(&'a self, game: &'a Game) -> impl Iterator<Item = Leaf<'a>> {
        (self.pending.iter()).filter_map(|pending| self.leaf(game, pending))
    }

    fn leaf<'a>(&'a self, game: &'a Game, pending: &Pending) -> Option<Leaf<'a>> {
        Leaf::new(
            game.positions(),
            &self.positions[pending.line.clone()],
            &self.moves[pending.moves.clone()],
        )
    }

    /// Ends every playout in flight.
    pub fn back_up(&mut self, tree: &Tree, context: &Context<'_>) {
        let mut pending = std::mem::take(&mut self.pending);
        let mut predictions = std::mem::take(&mut self.predictions).into_iter();
        for leaf in pending.drain(..) {
            let view = tree.view(leaf.node);
            let Some(mut prediction) = predictions.next() else {
                view.node.release_claim();
                withdraw(view);
                continue;
            };
            let temperature = context.puct.policy_temperature * leaf.flattening;
            softmax(&mut prediction.logits, temperature, &mut self.priors);
            let estimate = Estimate::new(prediction.wdl, prediction.moves_left);
            context.cache.store(leaf.cache_key, estimate, &self.priors);
            self.expand(view, leaf.moves, estimate, context);
        }
        self.pending = pending;
        self.collisions
            .drain(..)
            .for_each(|index| withdraw(tree.view(index)));
    }
}
