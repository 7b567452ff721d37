//! A chess search in which alpha-beta workers veto moves in an Lc0-style tree.
//!
//! A [`Searcher`] owns its threads and memory, and runs the hybrid or either of its parents.
//!
//! ```
//! use hybrid::{Game, Limits, Score, SearchMode, Searcher};
//!
//! let mut searcher = Searcher::builder().mode(SearchMode::Hybrid).threads(1).build()?;
//! let game = Game::from_fen("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1")?;
//! let outcome = searcher.search(&game, Limits::nodes(500))?;
//! assert_eq!(outcome.score, Score::Mate(1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! What this crate exports keeps working in later releases, apart from the items hidden from these
//! pages and the names of the [`tunables`].

pub mod analysis;
mod builder;
#[doc(hidden)]
pub mod catalogue;
mod decision;
mod error;
mod evaluators;
mod exam;
mod memory;
mod outcome;
mod people;
mod pool;
mod practical;
mod search;
mod searcher;
mod settings;
mod statistics;
mod stop;
mod vetoes;
mod wire;

pub use builder::Builder;
pub use decision::Trust;
pub use engine_core::tunables::Tunable;
pub use engine_core::{
    Bitboard, Clock, Color, Ending, Evaluation, EvaluatorError, EvaluatorSession, FenError,
    FenRepair, Game, Leaf, Limits, Move, MoveError, Piece, PolicyValueEvaluator, Position,
    Prediction, Role, Score, Square, StaticEvaluator, Variant, Wdl,
};
pub use error::{Error, Fault};
pub use evaluators::{load_eval_file, load_weights_file};
pub use mcts::PuctTerms;
pub use outcome::{Decider, Line, MoveFigures, Outcome, Practical, RootFigures, RootMove, Verdict};
pub use people::Forecast;
pub use searcher::Searcher;
pub use settings::{
    OVERRIDES, OptionKind, OptionSpec, Preset, Protocol, SearchMode, Settings, VetoSchedule,
    options, tunables,
};
pub use statistics::Statistics;
pub use stop::StopHandle;

#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Readme;
