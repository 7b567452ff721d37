//! A share of an experiment's games.

use std::fmt;

use anyhow::{Context, Result, ensure};

/// Every `count`th pair of games, so that both colours of an opening meet on one machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Shard {
    /// From 1.
    number: u64,
    pub count: u64,
}

impl Shard {
    pub const WHOLE: Self = Self {
        number: 1,
        count: 1,
    };

    pub fn parse(text: &str) -> Result<Self> {
        let (number, count) = text.split_once('/').context("expected I/N, such as 1/4")?;
        let shard = Self {
            number: number.parse()?,
            count: count.parse()?,
        };
        ensure!(
            (1..=shard.count).contains(&shard.number),
            "I runs from 1 to N"
        );
        Ok(shard)
    }

    /// The one of `count` shards that holds a game.
    pub fn of(game: u64, count: u64) -> Self {
        Self {
            number: game / 2 % count + 1,
            count,
        }
    }

    pub fn holds(self, game: u64) -> bool {
        Self::of(game, self.count) == self
    }

    /// How many of the first `games` games it holds.
    pub fn share_of(self, games: u64) -> u64 {
        2 * (games / 2)
            .saturating_sub(self.number - 1)
            .div_ceil(self.count)
    }

    /// The numbers from `first` on that it holds, when they are dealt out one at a time.
    pub fn deal(self, first: u64) -> impl Iterator<Item = u64> {
        let rounds = first.saturating_sub(self.number - 1).div_ceil(self.count)..;
        rounds.map(move |round| round * self.count + self.number - 1)
    }

    pub fn journal_name(self) -> String {
        format!("games{}.jsonl", self.suffix())
    }

    /// What sets the names of its files apart.
    pub fn suffix(self) -> String {
        match self {
            Self::WHOLE => String::new(),
            Self { number, count } => format!("-{number}-of-{count}"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
