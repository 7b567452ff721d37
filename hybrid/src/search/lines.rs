//! Lines of play as they are reported.

use engine_core::tablebase::Outcome as Ending;
use engine_core::value::{self, Value};
use engine_core::{Move, Score, Wdl};
use mcts::{Bars, EdgeView, Proof};

use super::Search;
use crate::Line;

impl Search {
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

    /// A line with a score on alpha-beta's scale. Only a mate says more than the tablebases.
    pub(super) fn valued_line(&self, value: Value, moves: Vec<Move>) -> Line {
        let value = self
            .root_tablebase_value()
            .filter(|_| !value::is_mate(value))
            .unwrap_or(value);
        Line {
            score: Score::from_value(value),
            is_lower_bound: false,
            wdl: Wdl::from_value(value),
            moves: self.cut_at_game_end(moves),
        }
    }

    fn root_tablebase_value(&self) -> Option<Value> {
        self.root_outcome.map(|outcome| match outcome {
            Ending::Win => value::TABLEBASE_WIN,
            Ending::Draw => value::DRAW,
            Ending::Loss => -value::TABLEBASE_WIN,
        })
    }

    /// Match runners refuse a line that goes on after a draw could be claimed.
    pub(super) fn cut_at_game_end(&self, mut moves: Vec<Move>) -> Vec<Move> {
        let mut game = self.game.clone();
        let playable = moves.iter().take_while(|&&played| {
            let is_first = game.moves().len() == self.game.moves().len();
            (is_first || game.ending().is_none()) && game.play(played).is_ok()
        });
        let length = playable.count();
        moves.truncate(length);
        moves
    }
}
