//! The hybrid's move: a proven win, or the tree's best cleared move, or else alpha-beta's.

use alphabeta::Iteration;
use engine_core::Move;
use engine_core::value::{self, Value};
use mcts::Proof;

use super::guard::Clearance;
use super::{Guard, Question, TreeMove, TreeReport};
use crate::Decider;
use crate::settings::Config;

/// All that bears on the choice.
pub(crate) struct Case<'a> {
    pub(crate) config: &'a Config,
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
        let own_leader = self.tree.open.first().map(|leader| leader.played);
        let chosen = favourite.filter(wins).or_else(|| {
            let cleared = self.best_cleared()?;
            (cleared.played != best.moves[0] || Some(cleared.played) == own_leader)
                .then_some(cleared)
        });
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
        let clearance = self
            .tree
            .favourite
            .and_then(|favourite| self.clearance(&favourite));
        clearance == Some(Clearance::Refused)
    }

    /// The factor on the time for a move: less if the tree's leader is `alphabeta_move`, else more.
    pub(crate) fn time_factor(&self, alphabeta_move: Move) -> f64 {
        let percent = match self.candidates().next() {
            Some((leader, _)) if leader.played == alphabeta_move => self.config.hybrid.agreed_time,
            Some(_) => self.config.hybrid.disputed_time,
            None => 100,
        };
        f64::from(percent) / 100.0
    }

    /// Whether the root score leaves the tree nothing to add.
    fn is_decided(&self) -> bool {
        self.root.lines[0].value.abs() > value::from_centipawns(self.config.hybrid.guard_handover)
    }

    fn best_cleared(&self) -> Option<TreeMove> {
        self.candidates().find_map(|(candidate, clearance)| {
            let loses = matches!(
                candidate.reply_proof,
                Some(Proof::Mates(_) | Proof::TablebaseWin)
            );
            (clearance == Clearance::Cleared && !loses).then_some(candidate)
        })
    }

    /// The tree's moves that may be played, best first, each with what the guard says of it.
    fn candidates(&self) -> impl Iterator<Item = (TreeMove, Clearance)> {
        let mut ranked = self.tree.open.clone();
        self.count_vote(&mut ranked);
        let most = self.config.hybrid.guard_candidates as usize;
        let limit = self.config.guard_margin.map_or(usize::MAX, |_| most);
        let judged = |candidate| Some((candidate, self.clearance(&candidate)?));
        ranked.into_iter().take(limit).map_while(judged)
    }

    /// Puts alpha-beta's move first if the tree has not much more faith in its own.
    fn count_vote(&self, ranked: &mut [TreeMove]) {
        let share = self.config.hybrid.vote_share as u64;
        if share == 100 || self.config.temperature > 0.0 {
            return;
        }
        let is_backed = |candidate: &TreeMove| {
            candidate.played == self.root.lines[0].moves[0]
                && candidate.reply_proof.is_none()
                && candidate.visits * 100 > ranked[0].visits * share
        };
        if let Some(rank) = ranked.iter().position(is_backed) {
            ranked[..=rank].rotate_right(1);
        }
    }

    fn clearance(&self, candidate: &TreeMove) -> Option<Clearance> {
        Some(
            self.guard
                .clearance(self.config, self.root, self.veto_bar?, candidate),
        )
    }
}
