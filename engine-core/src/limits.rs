//! When a search ends.

use std::time::Duration;

use crate::Move;

/// The clock of the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Clock {
    /// The time left.
    pub remaining: Duration,
    /// The time added after each move.
    pub increment: Duration,
    /// Moves until more time is given, in a repeating time control.
    pub moves_to_go: Option<u32>,
}

impl Clock {
    /// A clock for the rest of the game.
    pub fn new(remaining: Duration, increment: Duration) -> Self {
        Self {
            remaining,
            increment,
            moves_to_go: None,
        }
    }
}

/// What ends a search: the first limit that is reached. Set further fields to combine them.
///
/// The one exception is a `hybrid` search with a count for each side, of playouts and of alpha-beta
/// nodes. Those are two budgets, as when the tree has a device of its own, and it spends both.
///
/// A limit of zero ends the search at once, with a legal move.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The game clock, of which the search spends a fitting part.
    pub clock: Option<Clock>,
    /// A fixed time.
    pub movetime: Option<Duration>,
    /// Playouts in `hybrid` and `mcts` mode, nodes in `alphabeta` mode.
    pub nodes: Option<u64>,
    /// Alpha-beta's nodes, those of the checks included. UCI's `go nodes`. In `mcts` mode it counts
    /// playouts, unless they have a limit of their own.
    pub alphabeta_nodes: Option<u64>,
    /// The tree's playouts. UCI's `go playouts`. In `alphabeta` mode it counts nodes, unless they
    /// have a limit of their own.
    pub playouts: Option<u64>,
    /// Alpha-beta nodes and playouts together, with each playout charged as so many nodes.
    pub work: Option<u64>,
    /// Alpha-beta's depth in plies. In `mcts` mode depth grows with the logarithm of the visits.
    pub depth: Option<u32>,
    /// Ends the search on finding a mate in this many moves or fewer.
    pub mate: Option<u32>,
    /// The only root moves to consider. Illegal ones are ignored, and none left means all.
    pub search_moves: Vec<Move>,
    /// Holds `clock` and `movetime` back until the stop handle reports a ponder hit.
    pub ponder: bool,
}

impl Limits {
    /// No limit: the search runs until it is stopped or has nothing left to learn.
    pub fn infinite() -> Self {
        Self::default()
    }

    /// A fitting part of a game clock.
    pub fn clock(clock: Clock) -> Self {
        Self {
            clock: Some(clock),
            ..Self::default()
        }
    }

    /// A fixed time.
    pub fn movetime(time: Duration) -> Self {
        Self {
            movetime: Some(time),
            ..Self::default()
        }
    }

    /// A fixed number of playouts, or of nodes in `alphabeta` mode.
    pub fn nodes(nodes: u64) -> Self {
        Self {
            nodes: Some(nodes),
            ..Self::default()
        }
    }

    /// A budget for each side. Either parent alone takes its own.
    pub fn budgets(alphabeta_nodes: u64, playouts: u64) -> Self {
        Self {
            alphabeta_nodes: Some(alphabeta_nodes),
            playouts: Some(playouts),
            ..Self::default()
        }
    }

    /// A fixed amount of work, comparable between the modes.
    pub fn work(work: u64) -> Self {
        Self {
            work: Some(work),
            ..Self::default()
        }
    }

    /// A fixed depth.
    pub fn depth(depth: u32) -> Self {
        Self {
            depth: Some(depth),
            ..Self::default()
        }
    }
}
