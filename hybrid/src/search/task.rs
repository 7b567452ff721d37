//! What a search was asked. Nothing here changes while it runs.

use std::time::Instant;

use alphabeta::{Contempt, Iteration};
use engine_core::tablebase::Tablebases;
use engine_core::value;
use engine_core::{Game, Limits};

use super::Budgets;
use super::filter::Filtered;
use crate::decision::{Grades, Grounds, Price, Trust, Work};
use crate::exam::Grade;
use crate::settings::Config;
use crate::{SearchMode, practical};

/// What a search needs to know of its evaluators.
#[derive(Clone, Copy)]
pub(crate) struct Net {
    /// The nominal cost of an evaluation, in alpha-beta nodes.
    pub(crate) cost: u32,
    pub(crate) has_device: bool,
    /// In `hybrid` mode.
    pub(crate) grades: Option<Grades>,
}

/// How far earlier runs of an analysis got.
#[derive(Clone)]
pub(crate) struct Earlier {
    /// Its lines are legal and not empty.
    pub(crate) root: Option<Iteration>,
    /// The depth that they reported.
    pub(crate) depth: u32,
}

pub(crate) struct Task {
    pub(crate) config: Config,
    /// The side to move has a legal move.
    pub(crate) game: Game,
    pub(crate) limits: Limits,
    pub(crate) budgets: Budgets,
    pub(crate) moves: Filtered,
    /// The alpha-beta nodes that one playout is charged as.
    pub(crate) playout_cost: u64,
    /// Only practical play has any.
    pub(crate) contempt: Contempt,
    net: Net,
    pub(crate) start: Instant,
    earlier: Option<Earlier>,
}

impl Task {
    pub(crate) fn new(
        config: Config,
        game: Game,
        mut limits: Limits,
        tablebases: Option<Tablebases>,
        mut net: Net,
        start: Instant,
    ) -> Self {
        // The exam says nothing of mating technique, in which any tree is far behind.
        let opponent = game.position().by_color(!game.position().turn());
        if let Some(grades) = net.grades.as_mut().filter(|_| !opponent.more_than_one()) {
            grades.net = Grade::FAILED;
        }
        let mut budgets = Budgets::new(config.mode, &limits);
        if let Some(cap) = config.depth_cap {
            limits.depth = Some(limits.depth.map_or(cap, |depth| depth.min(cap)));
            (budgets.nodes, budgets.playouts) = (None, Some(1));
        }
        let edge = practical::edge(&config.practical, game.position()) as i32;
        let stake = match (config.multi_pv, limits.mate) {
            (1, None) => value::from_centipawns(edge.min(config.practical_margin)),
            _ => 0,
        };
        Self {
            contempt: Contempt::new(game.position(), stake),
            moves: Filtered::new(&config, &game, &limits, tablebases),
            playout_cost: match config.hybrid.playout_cost {
                0 => net.cost.max(1).into(),
                given => given as u64,
            },
            config,
            game,
            limits,
            budgets,
            net,
            start,
            earlier: None,
        }
    }

    /// The same task as a sequel. A root result that answers another question is left out.
    pub(crate) fn going_on_from(mut self, earlier: Option<Earlier>) -> Self {
        self.earlier = earlier;
        if let Some(Earlier { root, .. }) = &mut self.earlier {
            let searched = &self.moves.searched;
            let count = self.config.multi_pv.clamp(1, searched.len());
            root.take_if(|root| {
                root.lines.truncate(count);
                let is_searched = |line: &alphabeta::Line| searched.contains(&line.moves[0]);
                let answers = root.lines.len() == count && root.lines.iter().all(is_searched);
                !answers || self.limits.mate.is_some() || !self.config.uses_alphabeta()
            });
        }
        self
    }

    /// The root result to go on from, and the depth that was reported with it.
    pub(crate) fn earlier_result(&self) -> Option<(&Iteration, u32)> {
        let earlier = self.earlier.as_ref()?;
        Some((earlier.root.as_ref()?, earlier.depth))
    }

    pub(super) fn is_timed(&self) -> bool {
        self.limits.clock.is_some() || self.limits.movetime.is_some()
    }

    fn is_limited(&self) -> bool {
        self.budgets.is_limited() || self.is_timed() || self.limits.depth.is_some()
    }

    /// Whether the roles share nodes and not time, which makes the search reproducible. One that
    /// only a stop can end is not, so there a device need not be waited for.
    pub(crate) fn counts_work(&self) -> bool {
        let is_endless = !self.is_limited() && self.limits.mate.is_none();
        self.config.threads == 1 && !self.is_timed() && !(self.net.has_device && is_endless)
    }

    /// Whether a thread of its own feeds the net's device, so that alpha-beta need not wait for it.
    /// A search that divides its work by count has no use for one.
    pub(crate) fn has_feeder(&self) -> bool {
        let divides_by_count =
            self.counts_work() || self.budgets.are_separate() || self.budgets.work.is_some();
        self.config.mode == SearchMode::Hybrid && self.net.has_device && !divides_by_count
    }

    /// The trust after so much work. `None` outside `hybrid` mode.
    pub(crate) fn trust(&self, work: Work) -> Option<Trust> {
        let config = &self.config;
        let is_play =
            self.is_limited() && !config.analyses && config.multi_pv == 1 && !config.shadow;
        let asks_for_tree = self.budgets.playouts.is_some() && !self.budgets.are_separate()
            || !config.leaves_to_trust.guard;
        let grounds = Grounds {
            grades: self.net.grades?,
            price: match self.has_feeder() || self.budgets.are_separate() {
                true => Price::Nothing,
                false => Price::Nodes(self.playout_cost),
            },
            is_on_show: !is_play || asks_for_tree,
        };
        Some(Trust::new(config, grounds, work))
    }

    /// Whether what earlier searches left in the tree would spoil this one.
    pub(super) fn needs_fresh_tree(&self) -> bool {
        let config = &self.config;
        let is_led_by_policy = config.mode == SearchMode::Mcts || config.depth_cap.is_some();
        // One playout means the policy alone.
        let is_policy_alone = is_led_by_policy && self.budgets.playouts == Some(1);
        // Playouts would stop at the tablebase results of earlier searches, short of a mate.
        let may_miss_mate = self.limits.mate.is_some() && !config.syzygy_path.is_empty();
        (is_policy_alone || may_miss_mate) && self.earlier.is_none()
    }
}
