//! What a search did.

use std::ops::AddAssign;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Counts and times of one search. `+=` totals them over several.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Statistics {
    /// Playouts of this search, without those of a reused tree.
    pub playouts: u64,
    /// Alpha-beta nodes, of the root search and the checks together.
    pub alphabeta_nodes: u64,
    /// Tablebase probes that gave a result.
    pub tablebase_hits: u64,
    /// Checks that gave a verdict, the guard's among them.
    pub checks: u64,
    /// Those checks, indexed by depth.
    pub checks_by_depth: Vec<u64>,
    /// Checks that vetoed an open move.
    pub vetoes: u64,
    /// Checks that lifted a veto.
    pub reversals: u64,
    /// Nodes left with a move that awaited its first check.
    pub backlog: u64,
    /// The time of all threads in playouts, inference included.
    pub tree_time: Duration,
    /// The time of all threads in checks and in scheduling them.
    pub check_time: Duration,
    /// The time of all threads in the root search.
    pub root_time: Duration,
}

impl Statistics {
    pub(crate) fn count_checks(&mut self, depth: usize, checks: u64) {
        if self.checks_by_depth.len() <= depth {
            self.checks_by_depth.resize(depth + 1, 0);
        }
        self.checks_by_depth[depth] += checks;
        self.checks += checks;
    }
}

impl AddAssign<&Self> for Statistics {
    fn add_assign(&mut self, other: &Self) {
        self.playouts += other.playouts;
        self.alphabeta_nodes += other.alphabeta_nodes;
        self.tablebase_hits += other.tablebase_hits;
        for (depth, &checks) in other.checks_by_depth.iter().enumerate() {
            self.count_checks(depth, checks);
        }
        self.vetoes += other.vetoes;
        self.reversals += other.reversals;
        self.backlog += other.backlog;
        self.tree_time += other.tree_time;
        self.check_time += other.check_time;
        self.root_time += other.root_time;
    }
}

impl AddAssign for Statistics {
    fn add_assign(&mut self, other: Self) {
        *self += &other;
    }
}
