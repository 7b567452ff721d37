//! What each move may spend.

use std::fmt;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

/// A year, which keeps every sum of times far from overflow.
const MAX_MILLISECONDS: u64 = 365 * 24 * 3600 * 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Limit {
    Clock(TimeControl),
    /// In milliseconds.
    Movetime(u64),
    Nodes(u64),
    /// A budget for each side, as when the tree has a device of its own.
    Budgets {
        nodes: u64,
        playouts: u64,
    },
    Work(u64),
    Depth(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimeControl {
    /// The base time is added again after so many moves.
    pub moves: Option<u64>,
    pub base_ms: u64,
    pub increment_ms: u64,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("limit").args(["tc", "movetime", "nodes", "work", "depth"]))]
#[command(next_help_heading = "Limit (choose one)")]
pub struct LimitArgs {
    /// A clock in seconds: 10+0.1, 40/60, 2:30+1; at most a year
    #[arg(long, value_name = "[MOVES/]BASE[+INC]", value_parser = TimeControl::parse)]
    tc: Option<TimeControl>,
    /// Milliseconds a move, at most a year
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u64).range(1..=MAX_MILLISECONDS))]
    movetime: Option<u64>,
    /// Nodes a move; playouts in hybrid and mcts mode, where 1 gives the policy's move
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// With --nodes, a budget for each side: the tree gets so many playouts, and alpha-beta the nodes (Tribune only)
    #[arg(long, value_name = "M", requires = "nodes", conflicts_with_all = ["tc", "movetime", "work", "depth"], value_parser = clap::value_parser!(u64).range(1..))]
    playouts: Option<u64>,
    /// Work a move: alpha-beta nodes, and playouts charged at a measured rate (Tribune only)
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    work: Option<u64>,
    /// Depth in plies, at most 200
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=200))]
    depth: Option<u64>,
}

impl LimitArgs {
    pub fn or(&self, default: Limit) -> Limit {
        let given = [
            self.tc.map(Limit::Clock),
            self.movetime.map(Limit::Movetime),
            self.nodes.map(|nodes| match self.playouts {
                Some(playouts) => Limit::Budgets { nodes, playouts },
                None => Limit::Nodes(nodes),
            }),
            self.work.map(Limit::Work),
            self.depth.map(Limit::Depth),
        ];
        given.into_iter().flatten().next().unwrap_or(default)
    }
}

impl Limit {
    pub const DEFAULT_WORK: Self = Self::Work(20_000);
    pub const DEFAULT_CLOCK: Self = Self::Clock(TimeControl {
        moves: None,
        base_ms: 10_000,
        increment_ms: 100,
    });

    pub fn is_timed(self) -> bool {
        matches!(self, Self::Clock(_) | Self::Movetime(_))
    }

    /// The limit of a player who is given odds.
    pub fn scaled(self, odds: f64) -> Self {
        let scale = |amount: u64| ((amount as f64 * odds).round() as u64).max(amount.min(1));
        match self {
            Self::Clock(control) => Self::Clock(TimeControl {
                base_ms: scale(control.base_ms),
                increment_ms: scale(control.increment_ms),
                ..control
            }),
            Self::Movetime(time) => Self::Movetime(scale(time)),
            Self::Nodes(nodes) => Self::Nodes(scale(nodes)),
            Self::Budgets { nodes, playouts } => Self::Budgets {
                nodes: scale(nodes),
                playouts: scale(playouts),
            },
            Self::Work(work) => Self::Work(scale(work)),
            Self::Depth(plies) => Self::Depth(scale(plies)),
        }
    }
}

/// Every limit but the clock reads as the arguments of UCI's `go`.
impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clock(control) => write!(f, "clock {control}"),
            Self::Movetime(time) => write!(f, "movetime {time}"),
            Self::Nodes(nodes) => write!(f, "nodes {nodes}"),
            Self::Budgets { nodes, playouts } => write!(f, "nodes {nodes} playouts {playouts}"),
            Self::Work(work) => write!(f, "work {work}"),
            Self::Depth(plies) => write!(f, "depth {plies}"),
        }
    }
}

impl TimeControl {
    pub fn parse(text: &str) -> Result<Self> {
        let milliseconds = |time: &str| -> Result<u64> {
            let (minutes, seconds) = time.split_once(':').unwrap_or(("0", time));
            let seconds = 60.0 * minutes.parse::<f64>()? + seconds.parse::<f64>()?;
            ensure!(
                (0.0..=MAX_MILLISECONDS as f64 / 1000.0).contains(&seconds),
                "{time} is out of range"
            );
            Ok((seconds * 1000.0).round() as u64)
        };
        let (moves, times) = text
            .split_once('/')
            .map_or((None, text), |(moves, times)| (Some(moves), times));
        let (base, increment) = times.split_once('+').unwrap_or((times, "0"));
        let control = Self {
            moves: moves
                .map(str::parse)
                .transpose()
                .context("the number of moves is unreadable")?,
            base_ms: milliseconds(base)?,
            increment_ms: milliseconds(increment)?,
        };
        ensure!(
            control.base_ms > 0 && control.moves != Some(0),
            "the base time and the moves must be above zero"
        );
        Ok(control)
    }
}

/// As in PGN's TimeControl tag.
impl fmt::Display for TimeControl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(moves) = self.moves {
            write!(f, "{moves}/")?;
        }
        write!(f, "{}", self.base_ms as f64 / 1000.0)?;
        if self.increment_ms > 0 {
            write!(f, "+{}", self.increment_ms as f64 / 1000.0)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_controls_are_read_and_scaled() {
        let doubled = |text| {
            Limit::Clock(TimeControl::parse(text).unwrap())
                .scaled(2.0)
                .to_string()
        };
        assert_eq!(doubled("10+0.1"), "clock 20+0.2");
        assert_eq!(doubled("40/1:30"), "clock 40/180");
        for bad in ["", "0", "-1", "10+", "0/10", "nan", "1e30", "10+0,1"] {
            assert!(TimeControl::parse(bad).is_err(), "{bad}");
        }
    }
}
