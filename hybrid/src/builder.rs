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
    pub fn static_evaluator(mut self, evaluator: Arc<dyn StaticEvaluator>) -> Self {
        self.supplied.static_evaluator = Some(evaluator);
        self
    }

    /// The evaluator for the tree while `WeightsFile` is empty.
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
