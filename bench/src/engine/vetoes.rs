//! What the vetoes did, summed over searches.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use hybrid::Outcome;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Vetoes {
    pub searches: u64,
    pub playouts: u64,
    pub alphabeta_nodes: u64,
    pub checks: u64,
    /// Indexed by depth.
    pub checks_by_depth: Vec<u64>,
    pub vetoes: u64,
    /// Vetoes that were lifted again.
    pub reversals: u64,
    /// Searches in which a verdict kept the tree's favourite from being played.
    pub changed_moves: u64,
    pub decided_by: BTreeMap<String, u64>,
    /// The searches that had a trust, and the sums of its level and of what it set.
    pub trusting: u64,
    pub trust: f64,
    pub tree_weight: f64,
    pub veto_margin: f64,
    pub tree_seconds: f64,
    pub check_seconds: f64,
    pub root_seconds: f64,
}

impl From<&Outcome> for Vetoes {
    fn from(outcome: &Outcome) -> Self {
        let (statistics, trust) = (&outcome.statistics, outcome.trust);
        let decider = serde_json::json!(outcome.decided_by);
        Self {
            searches: 1,
            playouts: statistics.playouts,
            alphabeta_nodes: statistics.alphabeta_nodes,
            checks: statistics.checks,
            checks_by_depth: statistics.checks_by_depth.clone(),
            vetoes: statistics.vetoes,
            reversals: statistics.reversals,
            changed_moves: outcome.veto_changed_move.into(),
            decided_by: BTreeMap::from([(decider.as_str().unwrap_or_default().to_owned(), 1)]),
            trusting: trust.is_some().into(),
            trust: trust.map_or(0.0, |trust| trust.level),
            tree_weight: trust.and_then(|trust| trust.tree_weight).unwrap_or(0.0),
            veto_margin: trust.map_or(0.0, |trust| trust.veto_margin.into()),
            tree_seconds: statistics.tree_time.as_secs_f64(),
            check_seconds: statistics.check_time.as_secs_f64(),
            root_seconds: statistics.root_time.as_secs_f64(),
        }
    }
}

impl AddAssign<&Self> for Vetoes {
    fn add_assign(&mut self, other: &Self) {
        // The counts come from a file, which may be damaged.
        let add = |sum: &mut u64, count: u64| *sum = sum.saturating_add(count);
        add(&mut self.searches, other.searches);
        add(&mut self.playouts, other.playouts);
        add(&mut self.alphabeta_nodes, other.alphabeta_nodes);
        add(&mut self.checks, other.checks);
        let depths = self.checks_by_depth.len().max(other.checks_by_depth.len());
        self.checks_by_depth.resize(depths, 0);
        for (sum, checks) in self.checks_by_depth.iter_mut().zip(&other.checks_by_depth) {
            add(sum, *checks);
        }
        add(&mut self.vetoes, other.vetoes);
        add(&mut self.reversals, other.reversals);
        add(&mut self.changed_moves, other.changed_moves);
        for (decider, moves) in &other.decided_by {
            add(self.decided_by.entry(decider.clone()).or_default(), *moves);
        }
        add(&mut self.trusting, other.trusting);
        self.trust += other.trust;
        self.tree_weight += other.tree_weight;
        self.veto_margin += other.veto_margin;
        self.tree_seconds += other.tree_seconds;
        self.check_seconds += other.check_seconds;
        self.root_seconds += other.root_seconds;
    }
}
