//! What a search of one move found.

use engine_core::{Score, value};
use serde::{Deserialize, Serialize};

use super::{TablebaseEntry, Variation};
use crate::wire;

/// A move's exact score and line, from the deepest search of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Examination {
    /// Its depth, counting the move itself. 0 if the tablebases gave the score.
    pub depth: u32,
    /// The move's score.
    #[serde(with = "wire")]
    pub score: Score,
    /// Centipawns below the best move examined. `None` if they differ and either has a mate or a
    /// tablebase result.
    pub loss_cp: Option<u32>,
    /// Best play, starting with the move. It stops where the game would end.
    pub line: Variation,
    /// The move's result, if the tablebases have it.
    pub tablebase: Option<TablebaseEntry>,
}

impl Examination {
    /// What the move gives away or comes to, in English: `loses 35 cp`, `is mated in 2`.
    pub fn cost(&self) -> String {
        if let Some(entry) = self.tablebase {
            return entry.to_string();
        }
        match (self.loss_cp, self.score) {
            (Some(0), _) => "loses nothing".to_owned(),
            (Some(loss), _) => format!("loses {loss} cp"),
            (None, Score::Mate(moves)) if moves < 0 => format!("is mated in {}", -moves),
            (None, Score::Mate(moves)) => format!("mates in {moves}"),
            (None, score) => match score.to_value() {
                unproven if !value::is_decisive(unproven) => match score {
                    Score::Centipawns(..=-100) => "misses a forced win and stands worse".to_owned(),
                    _ => "misses a forced win".to_owned(),
                },
                1.. => "wins by the tablebases".to_owned(),
                _ => "loses by the tablebases".to_owned(),
            },
        }
    }
}
