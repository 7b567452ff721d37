//! The guard on the move to be played.
//!
//! A tree that knows less than alpha-beta gives away whatever the veto margin lets it. So its
//! leader is checked all along, near the root search's depth and against a tighter margin.

use alphabeta::Iteration;
use engine_core::{Move, Value};
use mcts::PackedVerdict;

use super::TreeMove;
use crate::VetoSchedule;
use crate::settings::Config;
use crate::vetoes::rule;

/// Whether a root move may be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Clearance {
    Cleared,
    Refused,
    Unknown(Question),
}

/// The check that it takes to tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Question {
    pub(crate) played: Move,
    pub(crate) depth: u8,
    pub(crate) bar: Value,
}

/// The guard's verdicts are kept apart from the tree's, which answer to another bar.
#[derive(Default)]
pub(crate) struct Guard {
    verdicts: Vec<(Move, PackedVerdict)>,
}

impl Guard {
    pub(crate) fn record(&mut self, played: Move, verdict: PackedVerdict) {
        self.verdicts.retain(|(other, _)| *other != played);
        self.verdicts.push((played, verdict));
    }

    pub(crate) fn verdict(&self, played: Move) -> PackedVerdict {
        let found = self.verdicts.iter().find(|(other, _)| *other == played);
        found.map_or(PackedVerdict::NONE, |(_, verdict)| *verdict)
    }

    /// `veto_bar` is the tree's bar at the root. With no `margin` the guard is off.
    pub(super) fn clearance(
        &self,
        config: &Config,
        root: &Iteration,
        veto_bar: Value,
        edge: &TreeMove,
        margin: Option<i32>,
    ) -> Clearance {
        let (best, played) = (&root.lines[0], edge.played);
        if edge.played == best.moves[0] {
            return Clearance::Cleared;
        }
        let has_vetoes = config.schedule != VetoSchedule::Off;
        let guard_bar = margin.map(|margin| rule::bar(config, best.value, margin));
        let Some(bar) = guard_bar.or(has_vetoes.then_some(veto_bar)) else {
            return Clearance::Cleared;
        };
        // Under `MultiPV` the root search may know the move's score, and then no check does better.
        if let Some(line) = root.lines.iter().find(|line| line.moves[0] == edge.played) {
            let is_vetoed = has_vetoes && line.value < veto_bar;
            return if line.value >= bar && !is_vetoed {
                Clearance::Cleared
            } else {
                Clearance::Refused
            };
        }
        if has_vetoes && edge.verdict.fails(veto_bar) {
            return Clearance::Refused;
        }
        if guard_bar.is_none() {
            // Even with no guard, a move is not played unchecked, or on a bound that R has outgrown.
            let depth = edge.verdict.depth.max(config.veto_depth);
            return if edge.verdict.passes(bar) {
                Clearance::Cleared
            } else {
                Clearance::Unknown(Question { played, depth, bar })
            };
        }

        let depth = (root.depth as i32 - config.hybrid.guard_depth_gap)
            .clamp(config.veto_depth.into(), u8::MAX.into());
        let least_depth = (depth - config.hybrid.guard_depth_slack).max(config.veto_depth.into());
        let own = self.verdict(edge.played);
        // The blend's bar moves with every playout, and a bound this near it is not worth a new check.
        let near = match config.leaves_to_trust.guard {
            true => (best.value - bar) * config.hybrid.guard_tolerance / 100,
            false => 0,
        };
        let (passes, fails) = (
            |verdict: &PackedVerdict| verdict.passes(bar - near),
            |verdict: &PackedVerdict| verdict.fails(bar + near),
        );
        let telling = [edge.verdict, own].into_iter().filter(|verdict| {
            i32::from(verdict.depth) >= least_depth && (passes(verdict) || fails(verdict))
        });
        match telling.max_by_key(|verdict| verdict.depth) {
            Some(verdict) if passes(&verdict) => Clearance::Cleared,
            Some(_) => Clearance::Refused,
            None => Clearance::Unknown(Question {
                played,
                depth: own.depth.max(depth as u8),
                bar,
            }),
        }
    }
}
