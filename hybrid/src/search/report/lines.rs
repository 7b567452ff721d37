//! Lines of play as they are reported.

use alphabeta::{Iteration, Table};
use engine_core::tablebase::Outcome as Ending;
use engine_core::value::{self, Value};
use engine_core::{Move, Score, Wdl};
use mcts::{Bars, EdgeView, Proof};

use super::guess;
use crate::Line;
use crate::search::Task;

/// Writes the lines of one search.
pub(super) struct Lines<'a> {
    pub(super) task: &'a Task,
    pub(super) table: &'a Table,
}

impl Lines<'_> {
    pub(super) fn alphabeta_line(&self, line: &alphabeta::Line) -> Line {
        Line {
            is_lower_bound: line.is_lower_bound,
            ..self.valued_line(line.value, line.moves.clone())
        }
    }

    /// A line from the tree, scored by the tree. An unvisited move takes the root's chances.
    pub(super) fn tree_line(&self, edge: &EdgeView<'_>, root: Wdl, bars: Option<&Bars>) -> Line {
        let moves = edge.principal_variation(bars);
        let proven = match edge.reply_proof() {
            Some(Proof::Mated(_)) => Some(value::mate_in(moves.len())),
            Some(Proof::Mates(_)) => Some(value::mated_in(moves.len())),
            Some(Proof::TablebaseLoss) => Some(value::TABLEBASE_WIN - 1),
            Some(Proof::TablebaseWin) => Some(1 - value::TABLEBASE_WIN),
            Some(Proof::Draw) | None => None,
        };
        match proven.or(self.root_tablebase_value()) {
            Some(value) => self.valued_line(value, moves),
            None => {
                let wdl = edge.wdl().unwrap_or(root);
                Line {
                    wdl,
                    ..self.valued_line(value::from_centipawns(wdl.to_centipawns()), moves)
                }
            }
        }
    }

    /// The same in a tree that has nothing left to try, where what is not proven is drawn.
    pub(super) fn final_tree_line(&self, edge: &EdgeView<'_>) -> Line {
        match edge.reply_proof() {
            Some(_) => self.tree_line(edge, Wdl::DRAW, None),
            None => Line {
                wdl: Wdl::DRAW,
                ..self.valued_line(value::DRAW, edge.principal_variation(None))
            },
        }
    }

    /// A line with a score on alpha-beta's scale. Only a mate says more than the tablebases.
    pub(super) fn valued_line(&self, value: Value, moves: Vec<Move>) -> Line {
        let value = self
            .root_tablebase_value()
            .filter(|_| !value::is_mate(value))
            .unwrap_or(value);
        self.line_worth(value, moves)
    }

    fn line_worth(&self, value: Value, moves: Vec<Move>) -> Line {
        Line {
            score: Score::from_value(value),
            is_lower_bound: false,
            wdl: Wdl::from_value(value),
            moves: self.cut_at_game_end(moves),
        }
    }

    fn root_tablebase_value(&self) -> Option<Value> {
        self.task.moves.outcome.map(tablebase_value)
    }

    /// Gives a bare move the reply that the hash table expects, since a GUI needs one to ponder on.
    pub(super) fn add_reply(&self, line: &mut Line) {
        if let [played] = line.moves[..]
            && self.task.config.uses_alphabeta()
        {
            let reply = self.table.line(&self.task.game.position().after(played), 1);
            line.moves = self.cut_at_game_end([vec![played], reply].concat());
        }
    }

    /// A vetoed move, then its refutation: the root search's own line if it has one, or else what
    /// the check left in the hash table.
    pub(super) fn refuted_line(&self, edge: &EdgeView<'_>, root: Option<&Iteration>) -> Vec<Move> {
        let mut searched = root.into_iter().flat_map(|root| &root.lines);
        if let Some(line) = searched.find(|line| line.moves[0] == edge.played) {
            return self.cut_at_game_end(line.moves.clone());
        }
        let after = self.task.game.position().after(edge.played);
        let mut line = vec![edge.played];
        line.extend(self.table.line(&after, edge.verdict.depth.into()));
        if line.len() == 1 {
            // The check ended on the static score alone, or its entry has been replaced.
            let reply = guess::best_looking(&after, &after.move_list());
            line.extend(reply.map(|(played, _)| played));
        }
        self.cut_at_game_end(line)
    }

    /// Brings the lines up to `MultiPV` with moves that were not searched, since En Croissant shows
    /// nothing of a short list.
    pub(super) fn fill_lines(&self, lines: &mut Vec<Line>) {
        let kept = self
            .task
            .moves
            .searched
            .iter()
            .map(|&played| (played, self.task.moves.outcome));
        for (played, outcome) in kept.chain(self.task.moves.ruled_out.iter().copied()) {
            if lines.len() >= self.task.config.multi_pv {
                return;
            }
            if lines.iter().all(|line| line.moves[0] != played) {
                let guessed = || guess::value_of(self.task.game.position(), played);
                lines.push(
                    self.line_worth(outcome.map_or_else(guessed, tablebase_value), vec![played]),
                );
            }
        }
    }

    /// Match runners refuse a line that goes on after a draw could be claimed.
    fn cut_at_game_end(&self, mut moves: Vec<Move>) -> Vec<Move> {
        let mut game = self.task.game.recent();
        let past = game.moves().len();
        let playable = moves.iter().take_while(|&&played| {
            let is_first = game.moves().len() == past;
            (is_first || game.ending().is_none()) && game.play(played).is_ok()
        });
        let length = playable.count();
        moves.truncate(length);
        moves
    }
}

fn tablebase_value(outcome: Ending) -> Value {
    match outcome {
        Ending::Win => value::TABLEBASE_WIN,
        Ending::Draw => value::DRAW,
        Ending::Loss => -value::TABLEBASE_WIN,
    }
}
