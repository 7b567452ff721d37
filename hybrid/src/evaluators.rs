//! Which two evaluators the settings call for, and loading them.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use engine_core::{EvaluatorError, Game, Leaf, PolicyValueEvaluator, StaticEvaluator};
use nets::Device;
use nets::classical::Classical;

use crate::decision::Grades;
use crate::exam::{self, Grade};
use crate::settings::Config;
use crate::{Error, SearchMode};

/// Loads a net in Lc0's format or Tribune's own, for
/// [`Builder::policy_evaluator`](crate::Builder::policy_evaluator). Any number of searchers can share it.
pub fn load_weights_file(path: impl AsRef<Path>) -> Result<Arc<dyn PolicyValueEvaluator>, Error> {
    Ok(load_policy(path.as_ref(), Device::Auto)?.0)
}

/// Loads an NNUE in Stockfish's format or Tribune's own, for
/// [`Builder::static_evaluator`](crate::Builder::static_evaluator). Any number of searchers can share it.
pub fn load_eval_file(path: impl AsRef<Path>) -> Result<Arc<dyn StaticEvaluator>, Error> {
    Ok(load_nnue(path.as_ref())?.0)
}

fn load_policy(
    path: &Path,
    device: Device,
) -> Result<(Arc<dyn PolicyValueEvaluator>, String), Error> {
    let refuse = |cause: EvaluatorError| Error::Net {
        option: "WeightsFile",
        path: path.to_owned(),
        cause,
    };
    let (net, description) = nets::load_policy(Some(path), device).map_err(refuse)?;
    warm_up(&*net).map_err(refuse)?;
    Ok((net, format!("WeightsFile is {description}")))
}

fn embedded_policy(device: Device) -> Result<Arc<dyn PolicyValueEvaluator>, Error> {
    let (net, _) = nets::load_policy(None, device).map_err(|cause| Error::Device { cause })?;
    Ok(net)
}

fn embedded_nnue() -> Result<Arc<dyn StaticEvaluator>, Error> {
    let net = nets::embedded::nnue().map_err(|error| Error::Net {
        option: "EvalFile",
        path: "the embedded net".into(),
        cause: error.into(),
    })?;
    Ok(net.evaluator().into())
}

fn load_nnue(path: &Path) -> Result<(Arc<dyn StaticEvaluator>, String), Error> {
    let net = nets::nnue::Network::load(path).map_err(|error| Error::Net {
        option: "EvalFile",
        path: path.to_owned(),
        cause: error.into(),
    })?;
    Ok((
        net.evaluator().into(),
        format!("EvalFile is {}", net.description()),
    ))
}

/// A first evaluation is slow, and must not fall on the game clock.
fn warm_up(net: &dyn PolicyValueEvaluator) -> Result<(), EvaluatorError> {
    let game = Game::new();
    let moves = game.position().move_list();
    let mut session = net.session()?;
    session.submit(Leaf::new(game.positions(), &[], &moves).as_slice())?;
    session.collect().map(drop)
}

/// An embedder's evaluators, which take the place of the built-in ones.
#[derive(Clone, Default)]
pub(crate) struct Supplied {
    pub(crate) static_evaluator: Option<Arc<dyn StaticEvaluator>>,
    pub(crate) policy: Option<Arc<dyn PolicyValueEvaluator>>,
}

#[derive(Clone)]
pub(crate) struct Evaluators {
    pub(crate) static_evaluator: Arc<dyn StaticEvaluator>,
    pub(crate) policy: Arc<dyn PolicyValueEvaluator>,
    /// Each is kept for as long as its evaluator.
    static_grade: OnceLock<Grade>,
    policy_grade: OnceLock<Grade>,
}

impl Evaluators {
    /// Loads what `config` names, keeping each of the `current` evaluators that it leaves alone.
    pub(crate) fn load(
        config: &Config,
        supplied: &Supplied,
        current: Option<(&Config, &Self)>,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let same_eval = current.filter(|(old, _)| old.eval_file == config.eval_file);
        let static_evaluator = match (
            same_eval,
            config.eval_file.as_str(),
            &supplied.static_evaluator,
        ) {
            (Some((_, kept)), ..) => kept.static_evaluator.clone(),
            (_, "", Some(supplied)) => supplied.clone(),
            (_, "", None) => embedded_nnue()?,
            (_, "classical", _) => Arc::new(Classical),
            (_, path, _) => noted(load_nnue(Path::new(path))?, notes),
        };

        let same_weights = current.filter(|(old, _)| {
            old.weights_file == config.weights_file && old.device == config.device
        });
        let policy = match (same_weights, config.weights_file.as_str(), &supplied.policy) {
            (Some((_, kept)), ..) => kept.policy.clone(),
            (_, "", Some(supplied)) => supplied.clone(),
            (_, "", None) => embedded_policy(config.device)?,
            (_, path, _) => noted(load_policy(Path::new(path), config.device)?, notes),
        };
        Ok(Self {
            static_evaluator,
            policy,
            static_grade: same_eval
                .map(|(_, kept)| kept.static_grade.clone())
                .unwrap_or_default(),
            policy_grade: same_weights
                .map(|(_, kept)| kept.policy_grade.clone())
                .unwrap_or_default(),
        })
    }

    /// `None` in a mode that has no use for them. The first call holds the exams.
    pub(crate) fn grades(&self, config: &Config) -> Option<Grades> {
        (config.mode == SearchMode::Hybrid).then(|| Grades {
            static_evaluator: *self
                .static_grade
                .get_or_init(|| exam::grade_static(self.static_evaluator.clone())),
            net: *self
                .policy_grade
                .get_or_init(|| exam::grade_net(self.policy.clone())),
        })
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.static_evaluator, &other.static_evaluator)
            && Arc::ptr_eq(&self.policy, &other.policy)
    }
}

fn noted<T>((loaded, description): (T, String), notes: &mut Vec<String>) -> T {
    notes.push(description);
    loaded
}
