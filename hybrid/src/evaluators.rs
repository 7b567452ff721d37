//! Which evaluators the settings call for, and loading them.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use engine_core::{EvaluatorError, Game, Leaf, PolicyValueEvaluator, StaticEvaluator};
use nets::classical::Classical;
use nets::{Device, Precision};

use crate::catalogue::{self, Entry, Slot};
use crate::decision::Grades;
use crate::exam::{self, Grade};
use crate::people::People;
use crate::settings::Config;
use crate::{Error, SearchMode};

/// Loads a net in Lc0's format or Tribune's own, by its path or its name in `tribune nets list`, for
/// [`Builder::policy_evaluator`](crate::Builder::policy_evaluator). Any number of searchers can share it.
pub fn load_weights_file(path: impl AsRef<Path>) -> Result<Arc<dyn PolicyValueEvaluator>, Error> {
    let load = |path: &Path| load_policy(path, Device::Auto, Precision::Fast);
    load_named(Slot::Weights, path.as_ref(), load, &mut Vec::new())
}

/// Loads an NNUE in Stockfish's format or Tribune's own, by its path or its name in `tribune nets list`, for
/// [`Builder::static_evaluator`](crate::Builder::static_evaluator). Any number of searchers can share it.
pub fn load_eval_file(path: impl AsRef<Path>) -> Result<Arc<dyn StaticEvaluator>, Error> {
    load_named(Slot::Eval, path.as_ref(), load_nnue, &mut Vec::new())
}

/// A net, and a line that describes it.
type Loaded<T> = Result<(Arc<T>, String), EvaluatorError>;

fn load_named<T: ?Sized>(
    slot: Slot,
    value: &Path,
    load: impl FnOnce(&Path) -> Loaded<T>,
    notes: &mut Vec<String>,
) -> Result<Arc<T>, Error> {
    load_for(slot.option(), slot, value, load, notes)
}

fn load_for<T>(
    option: &'static str,
    slot: Slot,
    value: &Path,
    load: impl FnOnce(&Path) -> Result<(T, String), EvaluatorError>,
    notes: &mut Vec<String>,
) -> Result<T, Error> {
    let loaded = catalogue::locate(slot, value).and_then(|path| load(&path));
    let (net, description) = loaded.map_err(|cause| Error::Net {
        option,
        path: value.to_owned(),
        cause,
    })?;
    notes.push(format!("{option} is {description}"));
    Ok(net)
}

/// Nobody has asked for this net today, so its failure is a warning and no error.
fn load_default<T: ?Sized>(
    entry: &Entry,
    device: Device,
    load: impl FnOnce(&Path) -> Loaded<T>,
    notes: &mut Vec<String>,
) -> Option<Arc<T>> {
    let (option, name) = (entry.slot.option(), entry.name);
    let loaded = if entry.needs_gpu && !catalogue::is_gpu(device) {
        Err("it needs a GPU".into())
    } else {
        entry.fetched_for(entry.slot).and_then(|path| {
            load(&path).map_err(|cause| match catalogue::is_damage(&cause) {
                true => {
                    format!("{cause}; `tribune nets get {name}` replaces a damaged file").into()
                }
                false => cause,
            })
        })
    };
    notes.push(match &loaded {
        Ok((_, description)) => format!("{option} is {name} by default: {description}"),
        Err(cause) => format!(
            "warning: {option} is the embedded net, since the default, {name}, was not loaded: {cause}"
        ),
    });
    Some(loaded.ok()?.0)
}

pub(crate) fn load_policy(
    path: &Path,
    device: Device,
    precision: Precision,
) -> Loaded<dyn PolicyValueEvaluator> {
    let (net, description) = nets::load_policy(Some(path), device, precision)?;
    warm_up(&*net)?;
    Ok((net, description))
}

fn embedded_policy(device: Device) -> Result<Arc<dyn PolicyValueEvaluator>, Error> {
    let (net, _) = nets::load_policy(None, device, Precision::Fast)
        .map_err(|cause| Error::Device { cause })?;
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

pub(crate) fn load_nnue(path: &Path) -> Loaded<dyn StaticEvaluator> {
    let net = nets::nnue::Network::load(path)?;
    Ok((net.evaluator().into(), net.description().to_string()))
}

/// A first evaluation is slow, and must not fall on the game clock.
fn warm_up(net: &dyn PolicyValueEvaluator) -> Result<(), EvaluatorError> {
    let game = Game::new();
    let moves = game.position().move_list();
    let mut session = net.session()?;
    session.submit(Leaf::new(game.positions(), &[], &moves).as_slice())?;
    session.collect().map(drop)
}

/// What takes the place of the embedded nets while their options are empty.
#[derive(Clone, Default)]
pub(crate) struct Supplied {
    pub(crate) static_evaluator: Option<Arc<dyn StaticEvaluator>>,
    pub(crate) policy: Option<Arc<dyn PolicyValueEvaluator>>,
    pub(crate) human: Option<Arc<dyn PolicyValueEvaluator>>,
    pub(crate) default_eval: Option<&'static Entry>,
    pub(crate) default_weights: Option<&'static Entry>,
}

/// With a line that describes it.
fn load_people(
    path: &Path,
    device: Device,
    precision: Precision,
) -> Result<(People, String), EvaluatorError> {
    if let Some(net) = nets::human::Network::load(path)? {
        let description = net.description();
        return Ok((People::Rated(net), description));
    }
    let (net, description) = load_policy(path, device, precision)?;
    Ok((People::Fixed(net), description))
}

impl Supplied {
    fn eval_source<'a>(&self, config: &'a Config) -> Source<'a> {
        let default = self.default_eval;
        Source::new(
            &config.eval_file,
            self.static_evaluator.is_some(),
            default,
            config,
        )
    }

    fn people(&self, config: &Config, notes: &mut Vec<String>) -> Result<People, Error> {
        match (config.human_file.as_str(), &self.human) {
            ("", Some(net)) => Ok(People::Fixed(net.clone())),
            (value, _) if value.is_empty() || catalogue::is_embedded(value) => People::embedded(),
            (value, _) => {
                let load = |path: &Path| load_people(path, config.device, config.precision);
                load_for("HumanFile", Slot::Weights, value.as_ref(), load, notes)
            }
        }
    }

    fn weights_source<'a>(&self, config: &'a Config) -> Source<'a> {
        let default = self.default_weights;
        Source::new(&config.weights_file, self.policy.is_some(), default, config)
    }
}

/// Where a net is to come from.
#[derive(PartialEq)]
enum Source<'a> {
    Embedded,
    Supplied,
    Default(&'static Entry),
    Named(&'a str),
}

impl<'a> Source<'a> {
    fn new(
        value: &'a str,
        is_supplied: bool,
        default: Option<&'static Entry>,
        config: &Config,
    ) -> Self {
        match (value, default) {
            ("", _) if is_supplied => Self::Supplied,
            // `UCI_Elo` is calibrated on the embedded nets.
            ("", Some(entry)) if !config.limits_strength => Self::Default(entry),
            _ if value.is_empty() || catalogue::is_embedded(value) => Self::Embedded,
            _ => Self::Named(value),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Evaluators {
    pub(crate) static_evaluator: Arc<dyn StaticEvaluator>,
    /// The tree's net, or while the strength is limited the model of people at that level.
    pub(crate) policy: Arc<dyn PolicyValueEvaluator>,
    pub(crate) people: People,
    tree_net: Arc<dyn PolicyValueEvaluator>,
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
        let (device, precision) = (config.device, config.precision);
        let runs_alike = |old: &Config| (old.device, old.precision) == (device, precision);
        let source = supplied.eval_source(config);
        let same_eval = current.filter(|(old, _)| supplied.eval_source(old) == source);
        let static_evaluator: Option<Arc<dyn StaticEvaluator>> = match (same_eval, source) {
            (Some((_, kept)), _) => Some(kept.static_evaluator.clone()),
            (_, Source::Embedded) => None,
            (_, Source::Supplied) => supplied.static_evaluator.clone(),
            (_, Source::Default(entry)) => load_default(entry, device, load_nnue, notes),
            (_, Source::Named("classical")) => Some(Arc::new(Classical)),
            (_, Source::Named(value)) => {
                Some(load_named(Slot::Eval, value.as_ref(), load_nnue, notes)?)
            }
        };
        let static_evaluator = static_evaluator.map_or_else(embedded_nnue, Ok)?;

        let source = supplied.weights_source(config);
        let same_weights =
            current.filter(|(old, _)| supplied.weights_source(old) == source && runs_alike(old));
        let load = |path: &Path| load_policy(path, device, precision);
        let policy = match (same_weights, source) {
            (Some((_, kept)), _) => Some(kept.tree_net.clone()),
            (_, Source::Embedded) => None,
            (_, Source::Supplied) => supplied.policy.clone(),
            (_, Source::Default(entry)) => load_default(entry, device, load, notes),
            (_, Source::Named(value)) => {
                Some(load_named(Slot::Weights, value.as_ref(), load, notes)?)
            }
        };
        let tree_net = policy.map_or_else(|| embedded_policy(device), Ok)?;

        let same_people =
            current.filter(|(old, _)| old.human_file == config.human_file && runs_alike(old));
        let people = match same_people {
            Some((_, kept)) => kept.people.clone(),
            None => supplied.people(config, notes)?,
        };
        let policy = match (config.imitated_rating(), same_people) {
            (None, _) => tree_net.clone(),
            (rating, Some((old, kept))) if old.imitated_rating() == rating => kept.policy.clone(),
            (Some(rating), _) => people.at(rating),
        };
        Ok(Self {
            static_evaluator,
            policy,
            people,
            tree_net,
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
                .get_or_init(|| exam::grade_net(self.tree_net.clone())),
        })
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.static_evaluator, &other.static_evaluator)
            && Arc::ptr_eq(&self.policy, &other.policy)
    }
}
