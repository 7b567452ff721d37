//! The settings in the form that a search reads.

use std::time::Duration;

use super::kind::{Choice, choices};

choices! {
    /// Which search runs.
    SearchMode {
        /// The tree, with vetoes from alpha-beta.
        Hybrid = "hybrid",
        /// The tree alone.
        Mcts = "mcts",
        /// Alpha-beta alone.
        AlphaBeta = "alphabeta",
    }
}

choices! {
    /// The starting values of the hybrid's other options.
    Preset {
        /// The defaults.
        Tuned = "tuned",
        /// The algorithm as first described, with no guard, widening or hand-over.
        Published = "published",
        /// Trusts the tree as alpha-beta's equal, whatever the estimate says.
        BigNet = "bignet",
    }
}

choices! {
    /// Which moves of the tree are checked.
    VetoSchedule {
        /// Those that playouts have taken a few times.
        Lazy = "lazy",
        /// Every move of every expanded node.
        Eager = "eager",
        /// None. The guard still checks the move to be played.
        Off = "off",
    }
}

impl Preset {
    /// The options and tunables that the preset fixes.
    pub(super) fn values(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Tuned => &[],
            Self::Published => &[
                ("VetoMargin", "60"),
                ("VetoDepth", "3"),
                ("VetoSchedule", "eager"),
                ("GuardMargin", "1000"),
                ("check_widening", "0"),
                ("guard_handover", "10000"),
                ("tree_share", "25"),
                ("check_share", "40"),
                ("tree_seed_share", "0"),
                ("advice_plies", "0"),
                ("agreed_time", "100"),
                ("disputed_time", "100"),
                ("obvious_time", "100"),
            ],
            Self::BigNet => &[("tree_trust", "50")],
        }
    }
}

engine_core::tunables! {
    /// The hybrid's constants that are not options.
    pub struct Params {
        /// The trust in the tree, in percent. 0 estimates it.
        tree_trust = 0, 0..=99, step 5;
        /// The percentage of all threads' time that goes to playouts. 0 leaves it to trust.
        tree_share = 0, 0..=100, step 3;
        /// The percentage that goes to checks, likewise. The root search gets what the two leave.
        check_share = 0, 0..=100, step 2;
        /// The weight of a level tree's value in the blend, as a percentage of that of alpha-beta's score.
        blend_odds = 150, 10..=1_000, step 25;
        /// The centipawns that twice the visits add to the tree's preference for a move.
        blend_visits = 2, 0..=50, step 2;
        /// The plies from the root in which a trusted tree advises the root search.
        advice_plies = 10, 0..=30, step 1;
        /// The alpha-beta nodes that a playout is charged as. 0 takes the evaluator's own figure.
        playout_cost = 0, 0..=10_000_000, step 10;
        /// The percentage of alpha-beta's time for a move that is taken when the tree agrees with it.
        agreed_time = 85, 10..=300, step 5;
        /// The same when the tree leads with another move.
        disputed_time = 113, 10..=300, step 5;
        /// The same for each doubling of the prior of alpha-beta's move beyond 20%.
        obvious_time = 70, 10..=100, step 4;
        /// The visits that a move needs before the lazy schedule checks it.
        check_gate = 3, 1..=1_000, step 1;
        /// The centipawns by which the root score must move before the bars follow it.
        check_hysteresis = 10, 0..=100, step 2;
        /// The percentage that margins widen by for each pawn of the root score beyond the first.
        check_widening = 30, 0..=200, step 5;
        /// The percentage of the checks' work kept for deeper checks while first checks wait.
        check_deepening_share = 30, 1..=99, step 5;
        /// How many plies short of the root search's depth the guard checks.
        guard_depth_gap = 0, 0..=10, step 1;
        /// How many plies the root search may gain before a guard verdict is too old to use.
        guard_depth_slack = 2, 0..=10, step 1;
        /// How many of the tree's moves the guard tries before it takes alpha-beta's.
        guard_candidates = 3, 1..=32, step 1;
        /// How near to the blend's bar a bound may stand in for a new check, as a percentage of the margin.
        guard_tolerance = 30, 0..=90, step 10;
        /// The last percentage of a fixed budget, in which the guard's checks go before all else.
        guard_closing = 20, 0..=100, step 5;
        /// The root score, either way, beyond which alpha-beta picks the move: the tree's values
        /// saturate there and it would shuffle.
        guard_handover = 500, 100..=10_000, step 50;
        /// The depth that alpha-beta needs to take over from a tree that leads.
        guard_handover_depth = 12, 0..=100, step 1;
    }
}

/// The options that neither the user nor the preset has set.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct LeftToTrust {
    pub(crate) veto_margin: bool,
    pub(crate) guard: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Config {
    pub(crate) mode: SearchMode,
    pub(crate) threads: usize,
    pub(crate) hash_mib: usize,
    pub(crate) multi_pv: usize,
    pub(crate) move_overhead: Duration,
    pub(crate) veto_margin: i32,
    pub(crate) veto_depth: u8,
    pub(crate) schedule: VetoSchedule,
    pub(crate) shadow: bool,
    pub(crate) guard_margin: Option<i32>,
    pub(crate) leaves_to_trust: LeftToTrust,
    /// Sets aside the options that vary play.
    pub(crate) analyses: bool,
    pub(crate) temperature: f32,
    pub(crate) book_file: String,
    pub(crate) limits_strength: bool,
    pub(crate) elo: i64,
    /// Set while the strength is limited: the root search goes this deep, and the tree is its root alone.
    pub(crate) depth_cap: Option<u32>,
    /// In centipawns, and 0 wherever practical play is off.
    pub(crate) practical_margin: i32,
    pub(crate) opponent_rating: u32,
    pub(crate) human_file: String,
    pub(crate) weights_file: String,
    pub(crate) eval_file: String,
    pub(crate) device: nets::Device,
    pub(crate) precision: nets::Precision,
    pub(crate) syzygy_path: String,
    pub(crate) probe_limit: u32,
    pub(crate) probe_depth: u32,
    pub(crate) probe_fifty_moves: bool,
    pub(crate) puct: mcts::Puct,
    /// 0 leaves it to the evaluator.
    pub(crate) minibatch: usize,
    pub(crate) protocol: super::Protocol,
    pub(crate) hybrid: Params,
    pub(crate) practical: crate::practical::Params,
    pub(crate) tree: mcts::Params,
    pub(crate) alphabeta: alphabeta::Params,
}

impl Config {
    pub(super) fn tunable(&mut self, name: &str) -> Option<&mut i32> {
        self.hybrid
            .field(name)
            .or_else(|| self.practical.field(name))
            .or_else(|| self.tree.field(name))
            .or_else(|| self.alphabeta.field(name))
    }

    /// The rating of the people whose moves are drawn while the strength is limited.
    pub(crate) fn imitated_rating(&self) -> Option<u32> {
        self.limits_strength.then_some(self.elo as u32)
    }

    pub(crate) fn uses_tree(&self) -> bool {
        self.mode != SearchMode::AlphaBeta
    }

    pub(crate) fn uses_alphabeta(&self) -> bool {
        self.mode != SearchMode::Mcts
    }

    /// Whether verdicts steer the tree.
    pub(crate) fn applies_vetoes(&self) -> bool {
        self.schedule != VetoSchedule::Off && !self.shadow
    }
}
