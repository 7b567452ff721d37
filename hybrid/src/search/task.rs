//! What a search was asked. Nothing here changes while it runs.

use std::time::Instant;

use engine_core::tablebase::Tablebases;
use engine_core::{Game, Limits};

use super::Budgets;
use super::filter::Filtered;
use crate::SearchMode;
use crate::settings::Config;

pub(crate) struct Task {
    pub(crate) config: Config,
    /// The side to move has a legal move.
    pub(crate) game: Game,
    pub(crate) limits: Limits,
    pub(crate) budgets: Budgets,
    pub(crate) moves: Filtered,
    /// The alpha-beta nodes that one playout is charged as.
    pub(crate) playout_cost: u64,
    pub(crate) start: Instant,
}

impl Task {
    pub(crate) fn new(
        config: Config,
        game: Game,
        mut limits: Limits,
        tablebases: Option<Tablebases>,
        policy_cost: u32,
        start: Instant,
    ) -> Self {
        let mut budgets = Budgets::new(config.mode, &limits);
        if let Some(cap) = config.depth_cap {
            limits.depth = Some(limits.depth.map_or(cap, |depth| depth.min(cap)));
            (budgets.nodes, budgets.playouts) = (None, Some(1));
        }
        Self {
            moves: Filtered::new(&config, &game, &limits, tablebases),
            playout_cost: match config.hybrid.playout_cost {
                0 => policy_cost.max(1).into(),
                given => given as u64,
            },
            config,
            game,
            limits,
            budgets,
            start,
        }
    }

    /// Whether the roles share nodes and not time, which makes the search reproducible.
    pub(crate) fn counts_work(&self) -> bool {
        self.config.threads == 1 && self.limits.clock.is_none() && self.limits.movetime.is_none()
    }

    /// Whether what earlier searches left in the tree would spoil this one.
    pub(super) fn needs_fresh_tree(&self) -> bool {
        let config = &self.config;
        let is_led_by_policy = config.mode == SearchMode::Mcts || config.depth_cap.is_some();
        // One playout means the policy alone.
        let is_policy_alone = is_led_by_policy && self.budgets.playouts == Some(1);
        // Playouts would stop at the tablebase results of earlier searches, short of a mate.
        let may_miss_mate = self.limits.mate.is_some() && !config.syzygy_path.is_empty();
        is_policy_alone || may_miss_mate
    }
}
