//! The ways in which a game ends.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Termination {
    Normal,
    Adjudication,
    Time,
    Crash,
    Hang,
    IllegalMove,
}

impl Termination {
    pub fn is_forfeit(self) -> bool {
        !matches!(self, Self::Normal | Self::Adjudication)
    }

    /// As Cute Chess and fastchess write it.
    pub fn tag(self) -> &'static str {
        match self {
            Self::Normal => "normal",
            Self::Adjudication => "adjudication",
            Self::Time => "time forfeit",
            Self::Crash => "abandoned",
            Self::Hang => "stalled connection",
            Self::IllegalMove => "illegal move",
        }
    }
}
