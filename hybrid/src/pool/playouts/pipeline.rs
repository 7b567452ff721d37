//! A thread's batches on their way through the evaluator.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use engine_core::{EvaluatorError, EvaluatorSession, Game, PolicyValueEvaluator};
use mcts::Batch;

use crate::pool::panic_message;

pub(super) struct Pipeline {
    evaluator: Arc<dyn PolicyValueEvaluator>,
    /// Dropped after a failure, and opened again when next needed.
    session: Option<Box<dyn EvaluatorSession>>,
    /// To be gathered before [`Pipeline::advance`], and backed up after it.
    pub(super) batch: Batch,
    /// Only an asynchronous evaluator has one: the batch that it works on meanwhile.
    submitted: Option<Batch>,
}

impl Pipeline {
    pub(super) fn new(evaluator: Arc<dyn PolicyValueEvaluator>) -> Self {
        Self {
            session: evaluator.session().ok(),
            batch: Batch::default(),
            submitted: evaluator.is_asynchronous().then(Batch::default),
            evaluator,
        }
    }

    /// Hands `batch` to the evaluator, and leaves the oldest batch in its place: evaluated, unless
    /// there is an error.
    pub(super) fn advance(&mut self, game: &Game) -> Result<(), EvaluatorError> {
        if let Some(submitted) = &mut self.submitted {
            std::mem::swap(&mut self.batch, submitted);
        }
        if self.batch.leaf_count() + self.submitted.as_ref().map_or(0, Batch::leaf_count) == 0 {
            return Ok(());
        }
        // A panic is caught here so that alpha-beta, further up this thread's stack, can go on.
        catch_unwind(AssertUnwindSafe(|| self.exchange(game)))
            .unwrap_or_else(|panic| Err(panic_message(panic.as_ref()).into()))
    }

    fn exchange(&mut self, game: &Game) -> Result<(), EvaluatorError> {
        let mut session = match self.session.take() {
            Some(session) => session,
            // The session that failed never took this batch.
            None if self.submitted.is_some() && self.batch.leaf_count() > 0 => return Ok(()),
            None => self.evaluator.session()?,
        };
        match &self.submitted {
            Some(next) => {
                self.batch.collect(game, session.as_mut())?;
                next.submit(game, session.as_mut())?;
            }
            None => self.batch.evaluate(game, session.as_mut())?,
        }
        self.session = Some(session);
        Ok(())
    }

    /// The playouts that the submitted batch will have finished.
    pub(super) fn playouts_in_flight(&self) -> u64 {
        (self.submitted.as_ref()).map_or(0, |batch| batch.playouts + batch.leaf_count() as u64)
    }

    pub(super) fn is_drained(&self) -> bool {
        self.playouts_in_flight() == 0 && self.submitted.as_ref().is_none_or(Batch::is_idle)
    }

    /// Forgets the batches of a search that has returned.
    pub(super) fn abandon(&mut self) {
        self.batch = Batch::default();
        let submitted = self.submitted.as_mut().map(std::mem::take);
        if submitted.is_some_and(|batch| batch.leaf_count() > 0) {
            self.session = None;
        }
    }
}
