//! The root moves in the order in which they would be played, and what the guard says of each.

use std::sync::Arc;

use alphabeta::Iteration;
use engine_core::Move;
use mcts::{Bars, EdgeSet, EdgeView, Tree};

use super::{Check, Clearance, Driver, margins};

impl Driver {
    /// The searched root moves, from the tree's best to its worst.
    pub(crate) fn ranked<'t>(&self, tree: &'t Tree, blocked: EdgeSet) -> Vec<EdgeView<'t>> {
        let mut edges = tree.root().ranked_edges(blocked);
        // Not by `blocked`, which is empty if a late batch has only just expanded the root.
        edges.retain(|edge| self.root_moves.contains(&edge.played));
        edges
    }

    /// The same, as `Temperature` has drawn them.
    pub(crate) fn preferred<'t>(&self, tree: &'t Tree, blocked: EdgeSet) -> Vec<EdgeView<'t>> {
        let mut edges = self.ranked(tree, blocked);
        self.variety.shuffle(&mut edges, blocked);
        edges
    }

    fn blocked_at_root(&self, tree: &Tree) -> EdgeSet {
        let excluded = tree.root().edges_outside(&self.root_moves);
        tree.root()
            .blocked_edges(self.applied_bars().map(Arc::as_ref), &[], excluded)
    }

    /// The tree's best open move, before alpha-beta's vote.
    pub(crate) fn own_leader(&self, tree: &Tree) -> Option<Move> {
        let blocked = self.blocked_at_root(tree);
        let mut ranked = self.preferred(tree, blocked).into_iter();
        ranked
            .find(|edge| !blocked.contains(edge.index))
            .map(|edge| edge.played)
    }

    /// The tree's root moves that may be played, best first, each with what the guard says of it.
    pub(crate) fn candidates<'t>(&self, tree: &'t Tree) -> Vec<(EdgeView<'t>, Clearance)> {
        let (Some(root), Some(bars)) = (&self.root, &self.bars) else {
            return Vec::new();
        };
        let blocked = self.blocked_at_root(tree);
        let mut ranked = self.preferred(tree, blocked);
        self.count_vote(&mut ranked, root.lines[0].moves[0]);
        let limit = self
            .config
            .guard_margin
            .map_or(usize::MAX, |_| self.config.hybrid.guard_candidates as usize);
        ranked
            .into_iter()
            .filter(|edge| !blocked.contains(edge.index))
            .take(limit)
            .map(|edge| (edge, self.clearance(root, bars, &edge)))
            .collect()
    }

    /// Puts alpha-beta's move first if the tree has not much more faith in its own.
    fn count_vote(&self, ranked: &mut [EdgeView<'_>], alphabeta_move: Move) {
        let share = self.config.hybrid.vote_share as u64;
        if share == 100 || self.config.temperature > 0.0 {
            return;
        }
        let is_backed = |edge: &EdgeView<'_>| {
            edge.played == alphabeta_move
                && edge.reply_proof().is_none()
                && edge.visits() * 100 > ranked[0].visits() * share
        };
        if let Some(rank) = ranked.iter().position(is_backed) {
            ranked[..=rank].rotate_right(1);
        }
    }

    fn clearance(&self, root: &Iteration, bars: &Bars, edge: &EdgeView<'_>) -> Clearance {
        self.guard
            .clearance(&self.config, root, bars.after(&[]), edge)
    }

    /// The factor on the time for a move: less if the tree's leader is alpha-beta's move, else more.
    pub(crate) fn time_factor(&self, tree: &Tree, alphabeta_move: Move) -> f64 {
        let percent = match self.candidates(tree).first() {
            Some((leader, _)) if leader.played == alphabeta_move => self.config.hybrid.agreed_time,
            Some(_) => self.config.hybrid.disputed_time,
            None => 100,
        };
        f64::from(percent) / 100.0
    }

    /// Whether a verdict stands against playing this root move.
    pub(crate) fn refuses(&self, edge: &EdgeView<'_>) -> bool {
        let known = self.root.as_ref().zip(self.bars.as_deref());
        known.is_some_and(|(root, bars)| self.clearance(root, bars, edge) == Clearance::Refused)
    }

    /// The check that stands between the tree's best unrefused move and its being played.
    pub(crate) fn guard_check(&self, tree: &Tree) -> Option<Check> {
        if margins::is_decided(&self.config, self.root.as_ref()?.lines[0].value) {
            return None;
        }
        match self
            .candidates(tree)
            .into_iter()
            .find(|(_, clearance)| *clearance != Clearance::Refused)?
        {
            (edge, Clearance::Unknown { depth, bar }) => Some(Check {
                for_guard: true,
                ..Check::new(tree.root(), Vec::new(), &edge, depth, bar)
            }),
            _ => None,
        }
    }
}
