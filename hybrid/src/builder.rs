//! Setting up a [`Searcher`].

use std::path::Path;
use std::sync::Arc;

use engine_core::{PolicyValueEvaluator, StaticEvaluator};

use crate::catalogue::{Entry, Slot};
use crate::evaluators::Supplied;
use crate::{Error, Preset, SearchMode, Searcher, Settings, VetoSchedule};

/// Gathers the options of a [`Searcher`]. The first bad one is reported by [`Builder::build`].
#[derive(Default)]
#[must_use]
pub struct Builder {
    settings: Settings,
    supplied: Supplied,
    error: Option<Error>,
}

impl Builder {
    /// Sets any option by its UCI name.
    pub fn option(mut self, name: &str, value: impl ToString) -> Self {
        if self.error.is_none() {
            self.error = self.settings.set(name, &value.to_string()).err();
        }
        self
    }

    /// Replaces every option.
    pub fn settings(self, settings: Settings) -> Self {
        Self {
            settings,
            error: None,
            ..self
        }
    }

    /// Sets `SearchMode`.
    pub fn mode(self, mode: SearchMode) -> Self {
        self.option("SearchMode", mode)
    }

    /// Sets `Preset`.
    pub fn preset(self, preset: Preset) -> Self {
        self.option("Preset", preset)
    }

    /// Sets `Threads`: all busy threads, inference included.
    pub fn threads(self, threads: usize) -> Self {
        self.option("Threads", threads)
    }

    /// Sets `Hash`: all search memory.
    pub fn hash_mib(self, mib: usize) -> Self {
        self.option("Hash", mib)
    }

    /// Sets `VetoMargin`.
    pub fn veto_margin(self, centipawns: u32) -> Self {
        self.option("VetoMargin", centipawns)
    }

    /// Sets `VetoSchedule`.
    pub fn veto_schedule(self, schedule: VetoSchedule) -> Self {
        self.option("VetoSchedule", schedule)
    }

    /// Sets `GuardMargin`.
    pub fn guard_margin(self, centipawns: u32) -> Self {
        self.option("GuardMargin", centipawns)
    }

    /// Sets `WeightsFile`. For a path that is not Unicode, use [`load_weights_file`](crate::load_weights_file).
    pub fn weights_file(self, path: impl AsRef<Path>) -> Self {
        self.option("WeightsFile", path.as_ref().display())
    }

    /// Sets `EvalFile`. For a path that is not Unicode, use [`load_eval_file`](crate::load_eval_file).
    pub fn eval_file(self, path: impl AsRef<Path>) -> Self {
        self.option("EvalFile", path.as_ref().display())
    }

    /// Sets `HumanFile`.
    pub fn human_file(self, path: impl AsRef<Path>) -> Self {
        self.option("HumanFile", path.as_ref().display())
    }

    /// Sets `PracticalMargin`.
    ///
    /// ```
    /// use hybrid::{Game, Limits, Searcher};
    ///
    /// let builder = Searcher::builder().practical_margin(100).opponent_rating(1300);
    /// let outcome = builder.threads(1).build()?.search(&Game::new(), Limits::depth(10))?;
    /// assert!(outcome.practical.is_some());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn practical_margin(self, centipawns: u32) -> Self {
        self.option("PracticalMargin", centipawns)
    }

    /// Sets `OpponentRating`.
    pub fn opponent_rating(self, rating: u32) -> Self {
        self.option("OpponentRating", rating)
    }

    /// The model of people, whatever their rating, while `HumanFile` is empty.
    pub fn human_evaluator(mut self, evaluator: Arc<dyn PolicyValueEvaluator>) -> Self {
        self.supplied.human = Some(evaluator);
        self
    }

    /// The evaluator for alpha-beta while `EvalFile` is empty.
    ///
    /// ```
    /// use std::sync::Arc;
    ///
    /// use hybrid::{Evaluation, Game, Limits, Position, Searcher, StaticEvaluator};
    ///
    /// struct Headcount;
    ///
    /// impl StaticEvaluator for Headcount {
    ///     fn fork(&self) -> Box<dyn StaticEvaluator> {
    ///         Box::new(Self)
    ///     }
    ///
    ///     fn score(&mut self, position: &Position) -> Evaluation {
    ///         let men = |side| position.by_color(side).count() as i32;
    ///         Evaluation::from_centipawns(100 * (men(position.turn()) - men(!position.turn())))
    ///     }
    /// }
    ///
    /// let mut searcher = Searcher::builder().static_evaluator(Arc::new(Headcount)).build()?;
    /// assert!(searcher.search(&Game::new(), Limits::depth(4))?.best_move.is_some());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn static_evaluator(mut self, evaluator: Arc<dyn StaticEvaluator>) -> Self {
        self.supplied.static_evaluator = Some(evaluator);
        self
    }

    /// The evaluator for the tree while `WeightsFile` is empty.
    ///
    /// ```
    /// use std::sync::Arc;
    ///
    /// use hybrid::{EvaluatorError, EvaluatorSession, Leaf, PolicyValueEvaluator, Prediction, Wdl};
    /// use hybrid::{Game, Limits, Searcher};
    ///
    /// #[derive(Default)]
    /// struct Blind(Vec<Prediction>);
    ///
    /// impl PolicyValueEvaluator for Blind {
    ///     fn session(&self) -> Result<Box<dyn EvaluatorSession>, EvaluatorError> {
    ///         Ok(Box::new(Self::default()))
    ///     }
    /// }
    ///
    /// impl EvaluatorSession for Blind {
    ///     fn submit(&mut self, leaves: &[Leaf<'_>]) -> Result<(), EvaluatorError> {
    ///         let level = |leaf: &Leaf<'_>| Prediction::new(Wdl::DRAW, vec![0.0; leaf.moves().len()]);
    ///         self.0 = leaves.iter().map(level).collect();
    ///         Ok(())
    ///     }
    ///
    ///     fn collect(&mut self) -> Result<Vec<Prediction>, EvaluatorError> {
    ///         Ok(std::mem::take(&mut self.0))
    ///     }
    /// }
    ///
    /// let mut searcher = Searcher::builder().threads(1).policy_evaluator(Arc::new(Blind::default())).build()?;
    /// let outcome = searcher.search(&Game::new(), Limits::nodes(50))?;
    /// assert!(outcome.trust.unwrap().level < 0.1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn policy_evaluator(mut self, evaluator: Arc<dyn PolicyValueEvaluator>) -> Self {
        self.supplied.policy = Some(evaluator);
        self
    }

    /// A fetched net for its option while that is empty and no evaluator is supplied. If it cannot
    /// be used, the embedded one is, and a note says why.
    #[doc(hidden)]
    pub fn default_net(mut self, entry: &'static Entry) -> Self {
        match entry.slot {
            Slot::Eval => self.supplied.default_eval = Some(entry),
            Slot::Weights => self.supplied.default_weights = Some(entry),
        }
        self
    }

    /// Loads the nets, takes the memory and starts the threads.
    pub fn build(self) -> Result<Searcher, Error> {
        match self.error {
            Some(error) => Err(error),
            None => Searcher::new(self.settings, self.supplied),
        }
    }
}
