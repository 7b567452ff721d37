//! What one search found of one move.

use engine_core::tablebase::Tablebases;
use engine_core::value::{self, UNITS_PER_CENTIPAWN, Value};
use engine_core::{Ending, Game, Move, Score, Wdl};

use super::notation::playable;
use super::tables::best_play;
use super::{Examination, TablebaseEntry, Variation};
use crate::Outcome;

/// A move's exact score and line, in keeping with the rules and the tablebases.
#[derive(Clone, Debug)]
pub(super) struct Finding {
    /// Decisive, or in whole centipawns, so that verdicts follow from the scores as printed.
    pub(super) value: Value,
    /// Counting the move itself. 0 if the tablebases gave the value.
    pub(super) depth: u32,
    /// Starts with the move, and stops where the game would end.
    pub(super) moves: Vec<Move>,
    pub(super) tablebase: Option<TablebaseEntry>,
    ends_game: bool,
}

/// A position whose moves are looked into.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub(super) game: &'a Game,
    pub(super) tables: Option<&'a Tablebases>,
}

impl Subject<'_> {
    /// `moves` starts with a legal move.
    pub(super) fn finding(self, mut value: Value, mut depth: u32, moves: &[Move]) -> Finding {
        let (game, played) = (self.game, moves[0]);
        let mut moves = moves.to_vec();
        let mut after = game.recent();
        let ending = after.play(played).ok().and_then(|()| after.ending());
        match ending {
            Some(Ending::Checkmate) => value = value::mate_in(1),
            Some(_) => value = value::DRAW,
            None if value::is_decisive(value) => {}
            None => value -= value % UNITS_PER_CENTIPAWN,
        }
        let tablebase = self.entry(played);
        // Only a mate says more than the tables.
        if let Some((tables, entry)) = self.tables.zip(tablebase)
            && !(value::is_mate(value) && value.signum() == entry.value().signum())
        {
            (value, depth, moves) = (entry.value(), 0, best_play(tables, game, &moves));
        }
        moves.truncate(playable(game, &moves).len());
        Finding {
            value,
            depth,
            moves,
            tablebase,
            ends_game: ending.is_some(),
        }
    }

    pub(super) fn entry(self, played: Move) -> Option<TablebaseEntry> {
        TablebaseEntry::probe(self.tables?, self.game, played)
    }

    /// The tablebases' finding, if they have one.
    pub(super) fn looked_up(self, played: Move) -> Option<Finding> {
        self.entry(played)?;
        Some(self.finding(value::DRAW, 0, &[played]))
    }

    /// The finding for `played`, from one for the reply to it.
    pub(super) fn answered(self, played: Move, reply: &Finding) -> Finding {
        // A mate is one ply further off.
        let delay = i32::from(value::is_decisive(reply.value)) * reply.value.signum();
        let moves = [&[played], reply.moves.as_slice()].concat();
        self.finding(delay - reply.value, reply.depth + 1, &moves)
    }

    /// Alpha-beta's best move in a search. A depth that gave only a bound does not count.
    pub(super) fn root_search(self, outcome: &Outcome) -> Option<Finding> {
        let root = outcome.root_search.as_ref()?;
        let best = root.lines.first()?;
        let depth = root.depth - u32::from(best.is_lower_bound);
        Some(self.finding(best.value, depth, &best.moves))
    }

    /// The chosen move as its search reported it, which may be on the tree's word alone.
    pub(super) fn reported(self, outcome: &Outcome) -> Option<Finding> {
        outcome.pv.first()?;
        Some(self.finding(outcome.score.to_value(), outcome.depth, &outcome.pv))
    }
}

impl Finding {
    pub(super) fn played(&self) -> Move {
        self.moves[0]
    }

    pub(super) fn score(&self) -> Score {
        Score::from_value(self.value)
    }

    pub(super) fn wdl(&self) -> Wdl {
        match self.value {
            value::DRAW if self.is_certain() => Wdl::DRAW,
            value => Wdl::from_value(value),
        }
    }

    /// Whether a proof, the tablebases or a rule gave the value.
    pub(super) fn is_certain(&self) -> bool {
        value::is_decisive(self.value) || self.tablebase.is_some() || self.ends_game
    }

    /// Of two findings for one move, the greater is the one to go by: a mate, which is a proof, and
    /// else the deeper.
    pub(super) fn authority(&self) -> impl Ord + use<> {
        let mate = value::is_mate(self.value).then_some(self.value.max(0));
        (mate, self.depth)
    }

    /// Of two moves, the greater is the better.
    pub(super) fn merit(&self) -> impl Ord + use<> {
        let entry = self
            .tablebase
            .filter(|_| self.value != value::DRAW && !value::is_mate(self.value));
        (self.value, entry.map(TablebaseEntry::haste))
    }

    /// `None` if the two differ and either is decisive.
    pub(super) fn loss_cp(&self, best: Value) -> Option<u32> {
        let is_measurable =
            self.value == best || !value::is_decisive(best) && !value::is_decisive(self.value);
        is_measurable.then(|| ((best - self.value).max(0) / UNITS_PER_CENTIPAWN) as u32)
    }

    /// As users see it. `best` is the value of the best move.
    pub(super) fn examination(&self, game: &Game, best: Value) -> Examination {
        Examination {
            depth: self.depth,
            score: self.score(),
            loss_cp: self.loss_cp(best),
            line: Variation::new(game, &self.moves),
            tablebase: self.tablebase,
        }
    }
}
