//! The time and work of a player.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::engine::{Answer, Vetoes};

/// What a player spent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub moves: u64,
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub nodes: u64,
    /// Only the built-in Tribune reports these.
    pub vetoes: Option<Vetoes>,
}

impl Usage {
    pub fn add_search(&mut self, answer: &Answer) {
        let (nodes, vetoes) = (answer.info.nodes, answer.info.vetoes.clone());
        *self += &Self {
            moves: 1,
            seconds: answer.elapsed.as_secs_f64(),
            cpu_seconds: 0.0,
            nodes,
            vetoes,
        };
    }
}

impl AddAssign<&Self> for Usage {
    fn add_assign(&mut self, other: &Self) {
        self.moves = self.moves.saturating_add(other.moves);
        self.seconds += other.seconds;
        self.cpu_seconds += other.cpu_seconds;
        self.nodes = self.nodes.saturating_add(other.nodes);
        if let Some(vetoes) = &other.vetoes {
            *self.vetoes.get_or_insert_default() += vetoes;
        }
    }
}
