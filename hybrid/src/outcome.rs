//! What a search found.

use std::time::Duration;

use engine_core::{Game, Move, MoveError, Position, Score, Variant, Wdl};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Fault, Statistics, Trust, wire};

/// The result of a search, or its state so far. Scores are for the side to move.
///
/// In its serde form moves are in UCI notation, and reading it fails unless they are legal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
#[non_exhaustive]
pub struct Outcome {
    /// The position that was searched.
    pub fen: String,
    /// The move to play. `None` only in checkmate or stalemate.
    #[serde(with = "wire")]
    pub best_move: Option<Move>,
    /// The position's score. In `hybrid` mode it is alpha-beta's, which the move may fall short of
    /// by the margin that it passed.
    #[serde(with = "wire")]
    pub score: Score,
    /// The chances that go with it.
    #[serde(with = "wire")]
    pub wdl: Wdl,
    /// The expected line, starting with the best move.
    #[serde(with = "wire")]
    pub pv: Vec<Move>,
    /// `MultiPV` lines, or one for each move if those are fewer. The first repeats the three fields above.
    pub lines: Vec<Line>,
    /// Alpha-beta's depth. In `mcts` mode, 1 + 1.5 log2 of the root's visits.
    pub depth: u32,
    /// The length of the longest line searched.
    pub selective_depth: u32,
    /// What chose the move.
    pub decided_by: Decider,
    /// In `hybrid` mode, how far the tree was trusted and what that set.
    pub trust: Option<Trust>,
    /// With `PracticalMargin`, how the move is expected to fare against a person. `None` where
    /// alpha-beta's move was played unweighed, as in a won position.
    pub practical: Option<Practical>,
    /// The root search's best move.
    #[serde(with = "wire")]
    pub alphabeta_move: Option<Move>,
    /// The tree's favourite, with vetoes and the guard left aside.
    #[serde(with = "wire")]
    pub tree_move: Option<Move>,
    /// Whether a veto or the guard refused the tree's favourite, or under `VetoShadow` would have.
    pub veto_changed_move: bool,
    /// The tree's view of each root move: the chosen one first, vetoed ones after open ones.
    /// Empty in `alphabeta` mode.
    ///
    /// ```
    /// use hybrid::{Game, Limits, Searcher};
    ///
    /// let mut game = Game::new();
    /// game.play_uci("e2e4 e7e5 g1f3 d7d6 f1c4 c8g4 b1c3 g7g6 f3e5")?;
    /// let outcome = Searcher::builder().threads(1).build()?.search(&game, Limits::nodes(1000))?;
    /// let greedy = outcome.root_moves.iter().find(|own| own.played.to_string() == "g4d1").unwrap();
    /// assert!(greedy.verdict.unwrap().vetoed);
    /// assert_eq!(greedy.refutation[0].to_string(), "c4f7");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub root_moves: Vec<RootMove>,
    /// The tree's view of the position itself.
    pub root_figures: Option<RootFigures>,
    /// The root search's own result, whichever move was chosen.
    #[doc(hidden)]
    #[serde(with = "wire")]
    pub root_search: Option<alphabeta::Iteration>,
    /// What [`Limits::nodes`](crate::Limits::nodes) counts: playouts, or alpha-beta nodes in
    /// `alphabeta` mode.
    pub nodes: u64,
    /// The time since the search began.
    pub elapsed: Duration,
    /// How full the hash table or the tree is, whichever is the fuller, in thousandths.
    pub hash_permille: u32,
    /// Counts and times.
    pub statistics: Statistics,
    /// Set if a part of the search failed, with the cause. The move is then the best that the
    /// other parts found.
    pub degraded: Option<Fault>,
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, to)
    }
}

impl<'de> Deserialize<'de> for Outcome {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut outcome = Self::deserialize(from)?;
        let game = Game::from_variant_fen(&outcome.fen, Variant::Chess960);
        let start = *game.map_err(D::Error::custom)?.position();
        outcome.resolve(&start).map_err(D::Error::custom)?;
        Ok(outcome)
    }
}

impl Outcome {
    fn resolve(&mut self, start: &Position) -> Result<(), MoveError> {
        for choice in [
            &mut self.best_move,
            &mut self.alphabeta_move,
            &mut self.tree_move,
        ] {
            wire::resolve(start, choice)?;
        }
        for root_move in &mut self.root_moves {
            let after = wire::resolve(start, [&mut root_move.played])?;
            wire::resolve(&after, &mut root_move.refutation)?;
        }
        let searched = self.root_search.iter_mut().flat_map(|root| &mut root.lines);
        let reported = self.lines.iter_mut().map(|line| &mut line.moves);
        let mut lines = reported
            .chain(searched.map(|line| &mut line.moves))
            .chain([&mut self.pv]);
        lines.try_for_each(|line| wire::resolve(start, line).map(drop))
    }
}

/// What a move promises against a person.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Practical {
    /// The score to expect: 1 for a win, and a half for a draw.
    pub chances: f32,
    /// The rating of the person.
    pub rating: u32,
}

/// One line of play.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Line {
    /// Its score.
    #[serde(with = "wire")]
    pub score: Score,
    /// Whether the true score may be higher, the search having ended before it was settled.
    pub is_lower_bound: bool,
    /// Its chances.
    #[serde(with = "wire")]
    pub wdl: Wdl,
    /// Its moves. They end where the game would.
    #[serde(with = "wire")]
    pub moves: Vec<Move>,
}

/// What chose the move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Decider {
    /// The tree's best open move was alpha-beta's best too.
    Agreement,
    /// The tree, alone or against alpha-beta's preference.
    Tree,
    /// Alpha-beta: alone, in a decided position, or because no move of the tree passed.
    AlphaBeta,
    /// A proven mate.
    Proof,
    /// No search gave a result: the game is over, or the search failed.
    Fallback,
    /// The opening book.
    Book,
    /// Practical play, against alpha-beta's preference.
    Practical,
}

/// What the tree knows of one root move.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RootMove {
    /// The move.
    #[serde(with = "wire")]
    pub played: Move,
    /// Playouts through it, with those of a reused tree.
    pub visits: u64,
    /// The policy's probability, after `PolicyTemperature`.
    pub prior: f32,
    /// Its mean outcome, once it has been visited.
    #[serde(with = "wire")]
    pub wdl: Option<Wdl>,
    /// What its deepest check showed.
    pub verdict: Option<Verdict>,
    /// If it is vetoed, the legal line after it that shows why. Empty otherwise, and where the move
    /// itself ends the game.
    #[serde(with = "wire")]
    pub refutation: Vec<Move>,
    /// How selection sees it.
    pub figures: MoveFigures,
}

/// The rest of what `VerboseMoveStats` prints of a move.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MoveFigures {
    /// Playouts that have taken it and are not yet backed up.
    pub in_flight: u64,
    /// The mean plies left in the game, from a net that has that head.
    pub moves_left: Option<f32>,
    /// The net's own value for it, from -1 to 1.
    pub own_value: Option<f32>,
    /// The parts of its score in selection.
    pub terms: mcts::PuctTerms,
}

/// What it prints of the root, once that has been evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RootFigures {
    /// Its playouts, with those kept from earlier searches.
    pub visits: u64,
    /// Playouts that are not yet backed up.
    pub in_flight: u64,
    /// The sum of the priors of the moves that have been visited.
    pub visited_policy: f32,
    /// The mean outcome of its playouts.
    #[serde(with = "wire")]
    pub wdl: Wdl,
    /// The mean plies left in the game, from a net that has that head.
    pub moves_left: Option<f32>,
    /// The net's own value for it, from -1 to 1.
    pub own_value: Option<f32>,
}

/// What alpha-beta's checks have shown of a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The depth of the check, counting the move itself.
    pub depth: u32,
    /// The move scores at least this.
    #[serde(with = "wire")]
    pub at_least: Option<Score>,
    /// The move scores at most this.
    #[serde(with = "wire")]
    pub at_most: Option<Score>,
    /// Whether that is below the bar. Under `VetoShadow` a veto has no effect.
    pub vetoed: bool,
}
