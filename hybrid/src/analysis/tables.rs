//! What the endgame tables say of a move.

use std::fmt;

use engine_core::tablebase::{Outcome, Tablebases};
use engine_core::value::{self, Value};
use engine_core::{Game, Move};
use serde::{Deserialize, Serialize};

const LINE_PLIES: usize = 10;

/// A move's result by the tablebases, for the side that plays it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TablebaseEntry {
    /// The result of best play, given the game's history and its fifty-move counter.
    pub result: TablebaseResult,
    /// The plies to the next capture, pawn move or mate, counting the move itself. 0 for a draw,
    /// and `None` without DTZ tables.
    pub dtz: Option<u32>,
}

/// The result of best play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TablebaseResult {
    /// The side that moves wins.
    Win,
    /// Neither side can force a win.
    Draw,
    /// The side that moves loses.
    Loss,
}

impl TablebaseEntry {
    pub(super) fn probe(tables: &Tablebases, game: &Game, played: Move) -> Option<Self> {
        let (result, dtz) = match tables.judge(game, played)? {
            (Outcome::Win, dtz) => (TablebaseResult::Win, dtz),
            (Outcome::Draw, _) => (TablebaseResult::Draw, Some(0)),
            (Outcome::Loss, dtz) => (TablebaseResult::Loss, dtz),
        };
        Some(Self { result, dtz })
    }

    pub(super) fn value(self) -> Value {
        match self.result {
            TablebaseResult::Win => value::TABLEBASE_WIN,
            TablebaseResult::Draw => value::DRAW,
            TablebaseResult::Loss => -value::TABLEBASE_WIN,
        }
    }

    /// Greater for a quicker win or a slower loss.
    pub(super) fn haste(self) -> i32 {
        -self.value().signum() * self.dtz.unwrap_or(0) as i32
    }
}

/// `wins, DTZ 5`, `draws` or `loses, DTZ 12`.
impl fmt::Display for TablebaseEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["wins", "draws", "loses"][self.result as usize])?;
        let dtz = self.dtz.filter(|&dtz| dtz > 0);
        dtz.map_or(Ok(()), |dtz| write!(f, ", DTZ {dtz}"))
    }
}

/// The first of `hint`, then best play by the tables, which follows `hint` for as long as it can.
/// Where the tables leave a choice that nothing guides, as in a draw, it ends with the reply.
pub(super) fn best_play(tables: &Tablebases, game: &Game, hint: &[Move]) -> Vec<Move> {
    let mut game = game.recent();
    let mut line = Vec::new();
    let mut next = hint.first().copied();
    while let Some(played) = next.filter(|&played| game.play(played).is_ok()) {
        line.push(played);
        let hinted = hint.strip_prefix(&line[..]).and_then(<[Move]>::first);
        let ranking = (line.len() < LINE_PLIES)
            .then(|| tables.rank_root(&game, &game.position().move_list(), true));
        next = ranking.flatten().and_then(|ranking| {
            let is_telling =
                line.len() == 1 || ranking.by_distance && ranking.outcome != Outcome::Draw;
            let is_sure = |&best: &Move| {
                tables.judge(&game, best).map(|(outcome, _)| outcome) == Some(ranking.outcome)
            };
            let mut best = ranking.moves.iter().copied().filter(is_sure);
            let followed = best.clone().find(|best| Some(best) == hinted);
            followed.or(best.next().filter(|_| is_telling))
        });
    }
    line
}
