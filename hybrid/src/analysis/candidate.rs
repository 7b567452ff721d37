//! What both searches say of one move.

use engine_core::{Game, Move, Score, Wdl};
use serde::{Deserialize, Serialize};

use super::bar::Bar;
use super::notation::{Variation, san};
use super::{Continuation, Examination, Reason};
use crate::wire;
use crate::{RootMove, Verdict};

/// A move from the analysed position. Scores and chances are for the side that plays it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The move in UCI notation.
    pub uci: String,
    /// The move in SAN.
    pub san: String,
    /// The policy's probability. `None` with no tree.
    pub prior: Option<f32>,
    /// The share of people of `OpponentRating` who choose it.
    #[serde(default)]
    pub human_share: Option<f32>,
    /// Playouts through it.
    pub visits: u64,
    /// The tree's own opinion: its mean outcome, once it has been visited. A veto leaves it as it
    /// stood. `None` where the tablebases have the move.
    #[serde(default, with = "wire")]
    pub tree_wdl: Option<Wdl>,
    /// The chances that go with the score of its examination, or the tree's if no move has one.
    #[serde(with = "wire")]
    pub wdl: Option<Wdl>,
    /// What became of it.
    pub standing: Standing,
    /// Its deepest check during the search.
    pub check: Option<Check>,
    /// Its exact score and line, if a search or the tablebases gave one.
    pub examination: Option<Examination>,
    /// For a vetoed or refuted move, the opponent's answer and what follows.
    pub refutation: Option<Variation>,
    /// For a refuted move that was asked about or that 5% of people choose, how its player would
    /// likely go on, where that is not the best defence.
    #[serde(default)]
    pub continuation: Option<Continuation>,
    /// For a refuted move with an examination, what it plainly allows or misses, if the lines show that.
    #[serde(default)]
    pub reason: Option<Reason>,
}

/// What became of a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Standing {
    /// It is the move to play.
    Chosen,
    /// Alpha-beta has looked at it and has nothing against it.
    Open,
    /// Alpha-beta has not looked at it.
    Unchecked,
    /// A check during the search put it more than the margin below the best, and no deeper search
    /// says otherwise.
    Vetoed,
    /// The search did not veto it, but its examination puts it more than the margin below the best.
    Refuted,
}

/// The bounds that zero-window searches have put on a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Check {
    /// Their depth, counting the move itself.
    pub depth: u32,
    /// The move scores at least this.
    #[serde(with = "wire")]
    pub at_least: Option<Score>,
    /// The move scores at most this.
    #[serde(with = "wire")]
    pub at_most: Option<Score>,
}

impl From<Verdict> for Check {
    fn from(verdict: Verdict) -> Self {
        Self {
            depth: verdict.depth,
            at_least: verdict.at_least,
            at_most: verdict.at_most,
        }
    }
}

impl Check {
    pub(super) fn stored(verdict: mcts::PackedVerdict) -> Option<Self> {
        let score = |bound: i16, absent| (bound != absent).then(|| Score::from_value(bound.into()));
        (verdict.depth > 0).then(|| Self {
            depth: verdict.depth.into(),
            at_least: score(verdict.lower, mcts::PackedVerdict::NONE.lower),
            at_most: score(verdict.upper, mcts::PackedVerdict::NONE.upper),
        })
    }
}

impl Candidate {
    /// A move that the tree knows nothing of.
    pub(super) fn bare(game: &Game, played: Move) -> Self {
        Self {
            uci: played.to_uci(game.variant()),
            san: san(game.position(), played),
            prior: None,
            human_share: None,
            visits: 0,
            tree_wdl: None,
            wdl: None,
            standing: Standing::Unchecked,
            check: None,
            examination: None,
            refutation: None,
            continuation: None,
            reason: None,
        }
    }

    pub(super) fn from_tree(game: &Game, root_move: &RootMove) -> Self {
        let line = [&[root_move.played], root_move.refutation.as_slice()].concat();
        Self {
            prior: Some(root_move.prior),
            visits: root_move.visits,
            tree_wdl: root_move.wdl,
            standing: match root_move.verdict {
                Some(verdict) if verdict.vetoed => Standing::Vetoed,
                Some(_) => Standing::Open,
                None => Standing::Unchecked,
            },
            check: root_move.verdict.map(Check::from),
            refutation: Variation::reply(game, &line),
            ..Self::bare(game, root_move.played)
        }
    }

    /// Measures its check against the bar as that now stands.
    pub(super) fn judge_by_check(&mut self, bar: Bar) {
        let Some(check) = self.check else { return };
        if check.at_most.is_some_and(|most| bar.stops(most.to_value())) {
            self.standing = Standing::Vetoed;
        } else {
            (self.standing, self.refutation) = (Standing::Open, None);
        }
    }

    /// Takes in the move's examination, which outranks its check. `reply` is from that one's line.
    pub(super) fn record(&mut self, found: Examination, reply: Option<Variation>, bar: Bar) {
        let value = found.score.to_value();
        if found.tablebase.is_some() {
            (self.standing, self.check, self.tree_wdl) = (Standing::Open, None, None);
        }
        self.standing = match self.standing {
            _ if !bar.stops(value) => Standing::Open,
            Standing::Vetoed => Standing::Vetoed,
            _ => Standing::Refuted,
        };
        self.refutation = reply.filter(|_| bar.stops(value));
        self.examination = Some(found);
    }
}
