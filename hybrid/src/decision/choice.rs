//! The hybrid's move: a proven win, or the best rival that the guard clears, or else alpha-beta's.

use alphabeta::Iteration;
use engine_core::value::{self, Value};
use mcts::Proof;

use super::guard::Clearance;
use super::{Guard, Question, TreeMove, TreeReport, Trust, blend};
use crate::Decider;
use crate::settings::Config;

/// All that bears on the choice.
pub(crate) struct Case<'a> {
    pub(crate) config: &'a Config,
    pub(crate) trust: Trust,
    pub(crate) root: &'a Iteration,
    pub(crate) tree: TreeReport,
    /// The tree's bar at the root. A decisive root score has none.
    pub(crate) veto_bar: Option<Value>,
    pub(crate) guard: &'a Guard,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Decision {
    /// `None` for alpha-beta's move with its own line.
    pub(crate) tree_move: Option<TreeMove>,
    pub(crate) by: Decider,
}

impl Case<'_> {
    pub(crate) fn decide(&self) -> Decision {
        let (best, favourite) = (&self.root.lines[0], self.tree.favourite);
        let decision = |tree_move, by| Decision { tree_move, by };
        let for_tree = |chosen: TreeMove| match chosen.played == best.moves[0] {
            true => decision(Some(chosen), Decider::Agreement),
            false => decision(Some(chosen), Decider::Tree),
        };

        if let Some(Proof::Mated(plies)) = favourite.and_then(|favourite| favourite.reply_proof) {
            // The shorter of two mates, so that each move comes nearer to one.
            let is_shorter = value::mate_in(usize::from(plies) + 1) > best.value;
            return decision(favourite.filter(|_| is_shorter), Decider::Proof);
        }
        if let Some(favourite) = favourite.filter(|_| self.config.shadow) {
            return for_tree(favourite);
        }
        if value::is_mate(best.value) && best.value > 0 {
            return decision(None, Decider::Proof);
        }
        if self.is_decided() {
            return decision(None, Decider::AlphaBeta);
        }
        let wins = |favourite: &TreeMove| favourite.reply_proof == Some(Proof::TablebaseLoss);
        let agreed = || {
            self.tree
                .open
                .first()
                .copied()
                .filter(|leader| leader.played == best.moves[0])
        };
        let chosen = favourite
            .filter(wins)
            .or_else(|| self.best_cleared())
            .or_else(agreed);
        chosen.map_or(decision(None, Decider::AlphaBeta), for_tree)
    }

    /// The check that stands between the tree's best unrefused move and its being played.
    pub(crate) fn open_question(&self) -> Option<Question> {
        let mut clearances = self.candidates().map(|(_, clearance)| clearance);
        match clearances.find(|clearance| *clearance != Clearance::Refused)? {
            Clearance::Unknown(question) if !self.is_decided() => Some(question),
            _ => None,
        }
    }

    /// Whether a verdict stands against playing the tree's favourite.
    pub(crate) fn refuses_favourite(&self) -> bool {
        let Some((favourite, bar)) = self.tree.favourite.zip(self.veto_bar) else {
            return false;
        };
        let mut candidates = self.candidates();
        match candidates.find(|(candidate, _)| candidate.played == favourite.played) {
            Some((_, clearance)) => clearance == Clearance::Refused,
            None => {
                let refuses_all = self.trust.tree_weight.is_none();
                let margin = self.trust.guard_margin.filter(|_| refuses_all);
                self.guard
                    .clearance(self.config, self.root, bar, &favourite, margin)
                    == Clearance::Refused
            }
        }
    }

    /// Whether the root score leaves the tree nothing to add. A tree that leads converts better
    /// than a shallow search does.
    fn is_decided(&self) -> bool {
        let params = &self.config.hybrid;
        let is_able =
            !self.trust.tree_leads() || self.root.depth as i32 >= params.guard_handover_depth;
        is_able && self.root.lines[0].value.abs() > value::from_centipawns(params.guard_handover)
    }

    fn best_cleared(&self) -> Option<TreeMove> {
        self.candidates().find_map(|(candidate, clearance)| {
            let loses = matches!(
                candidate.reply_proof,
                Some(Proof::Mates(_) | Proof::TablebaseWin)
            );
            let is_cleared = match clearance {
                Clearance::Cleared => true,
                // A refusal that has grown old is still the best that is known.
                Clearance::Unknown(Question { played, bar, .. }) => {
                    self.trust.tree_leads() && !self.guard.verdict(played).fails(bar)
                }
                Clearance::Refused => false,
            };
            (is_cleared && !loses).then_some(candidate)
        })
    }

    /// The moves that would go before alpha-beta's, best first, each with what the guard says of it.
    fn candidates(&self) -> impl Iterator<Item = (TreeMove, Clearance)> {
        let (open, limit) = (&self.tree.open, self.trust.guard_margin);
        let own = open
            .iter()
            .position(|own| own.played == self.root.lines[0].moves[0]);
        let most = limit.map_or(usize::MAX, |_| self.config.hybrid.guard_candidates as usize);
        let ahead = &open[..own.unwrap_or(open.len()).min(most)];
        let rivals: Vec<(TreeMove, Option<i32>)> = match self.trust.tree_weight {
            None => ahead.iter().map(|&rival| (rival, limit)).collect(),
            Some(0.0) => Vec::new(),
            Some(weight) => {
                let rivals = blend::rivals(self.config, weight, ahead, own.map(|own| &open[own]));
                let capped = |(rival, margin)| (rival, limit.min(Some(margin)));
                rivals.into_iter().map(capped).collect()
            }
        };
        rivals.into_iter().map_while(|(rival, margin)| {
            let clearance =
                self.guard
                    .clearance(self.config, self.root, self.veto_bar?, &rival, margin);
            Some((rival, clearance))
        })
    }
}
