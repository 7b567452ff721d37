//! The heaviest part of a tree, in a form that outlives it and fits a tree of any size.

use std::sync::atomic::Ordering::Relaxed;

use engine_core::{Game, Move, Position};
use serde::{Deserialize, Serialize};

use crate::edge::{EDGES_PER_CHUNK, Edge};
use crate::proof::Certainty;
use crate::tally::{ONE, Tally};
use crate::veto::VERDICTS_PER_CHUNK;
use crate::{NodeView, PackedVerdict, Tree};

/// Of a tree's memory, in cache lines. The light nodes beyond that are many, and say little.
const MOST_SLOTS: usize = 1 << 19;
/// Within the sums of a node.
const MOST_VISITS: u64 = 1 << 36;
const MOST_PLIES_LEFT: u64 = 1 << 47;

/// Nodes with their visits, priors, proofs and verdicts. Its serde form is part of the format of
/// analysis sessions.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StoredTree {
    /// How many of the game's moves lead to the first node.
    pub top_ply: usize,
    has_moves_left: bool,
    /// Each is followed by all that lie below it.
    nodes: Vec<StoredNode>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct StoredNode {
    /// From the first node.
    plies: usize,
    /// Among its parent's.
    edge_index: u8,
    /// Its visits, or in a proof those of the node that is proven.
    weight: u64,
    tally: Tally,
    own_value: f32,
    certainty: u16,
    edges: Vec<u32>,
    verdicts: Vec<u64>,
}

/// A stored tree does not fit its game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Misfit;

impl StoredNode {
    fn of(view: NodeView<'_>, plies: usize, weight: u64, tally: Tally) -> Self {
        let edges = Vec::from_iter(view.stored_edges().map(Edge::pack));
        let mut verdicts = Vec::from_iter(view.verdicts().take(edges.len()));
        while verdicts.pop_if(|last| last.depth == 0).is_some() {}
        Self {
            plies,
            edge_index: view.node.edge_index(),
            weight,
            tally,
            own_value: view.node.own_value(),
            certainty: view.node.certainty().map_or(0, Certainty::pack),
            edges,
            verdicts: verdicts.into_iter().map(PackedVerdict::pack).collect(),
        }
    }

    fn slots(&self) -> usize {
        1 + self.edges.len().div_ceil(EDGES_PER_CHUNK)
            + self.verdicts.len().div_ceil(VERDICTS_PER_CHUNK)
    }

    fn played(&self, index: u8) -> Option<Move> {
        Some(Edge::unpack(*self.edges.get(usize::from(index))?).played)
    }

    /// Whether it is a leaf, or has each legal move once.
    fn fits(&self, position: &Position) -> bool {
        let stored = self.edges.iter().map(|&edge| Edge::unpack(edge).played);
        let sorted = |mut moves: Vec<u16>| {
            moves.sort_unstable();
            moves
        };
        let legal = || position.legal_moves().map(Move::to_bits).collect();
        self.verdicts.len() <= self.edges.len()
            && (self.edges.is_empty()
                || sorted(stored.map(Move::to_bits).collect()) == sorted(legal()))
    }

    /// A sum may run ahead of its count, since the search went on while it was read.
    fn sound_tally(&self) -> Tally {
        let visits = self.tally.visits.clamp(1, MOST_VISITS);
        let most = visits as i64 * ONE as i64;
        Tally {
            visits,
            q: self.tally.q.clamp(-most, most),
            draws: self.tally.draws.clamp(0, most),
            plies_left: self.tally.plies_left.min(MOST_PLIES_LEFT),
        }
    }
}

impl StoredTree {
    /// The node at the end of `line` and those below it, or none if there is no such node.
    fn below(&self, line: &[Move]) -> &[StoredNode] {
        line.iter().fold(&self.nodes[..], |nodes, &played| {
            let Some((parent, rest)) = nodes.split_first() else {
                return nodes;
            };
            let mut branches = rest.chunk_by(|_, next| next.plies > parent.plies.saturating_add(1));
            let is_taken =
                |branch: &&[StoredNode]| parent.played(branch[0].edge_index) == Some(played);
            branches.find(is_taken).unwrap_or_default()
        })
    }
}

fn thresholds() -> impl Iterator<Item = u64> {
    (0..u64::BITS).map(|power| 1 << power)
}

impl Tree {
    /// Its heaviest nodes. Searches may go on meanwhile.
    pub fn stored(&self) -> StoredTree {
        let nodes = thresholds().find_map(|least| self.nodes_from(least));
        StoredTree {
            top_ply: self.top_ply,
            has_moves_left: self.knows_moves_left(),
            nodes: nodes.unwrap_or_default(),
        }
    }

    /// Those that weigh at least so much, unless they are too many.
    fn nodes_from(&self, least: u64) -> Option<Vec<StoredNode>> {
        let owed = self.owed_to_ancestors();
        let (mut nodes, mut slots) = (Vec::new(), 0);
        let mut open = vec![(self.view(self.top), 0, 0)];
        while let Some((view, plies, proof_weight)) = open.pop() {
            let gain = owed.iter().find(|(index, _)| *index == view.index);
            let tally = view.node.tally() + gain.map(|(_, gain)| *gain).unwrap_or_default();
            let weight = tally.visits.max(view.proof().map_or(0, |_| proof_weight));
            if tally.visits == 0 || weight < least {
                continue;
            }
            let node = StoredNode::of(view, plies, weight, tally);
            if !node.edges.is_empty() {
                let proof_weight = view.proof().map_or(0, |_| weight);
                open.extend(
                    view.children()
                        .map(|child| (child, plies + 1, proof_weight)),
                );
            }
            slots += node.slots();
            if slots > MOST_SLOTS {
                return None;
            }
            nodes.push(node);
        }
        Some(nodes)
    }

    /// Starts again at the game's current position, with what `stored` has at the end of `line`
    /// from its top. What there is no room for is left out, lightest first.
    pub fn restore(
        &mut self,
        game: &Game,
        stored: &StoredTree,
        line: &[Move],
    ) -> Result<(), Misfit> {
        self.game.clone_from(game);
        self.start_afresh();
        let nodes = stored.below(line);
        let room = self.slots_left() * 3 / 4;
        let heavy = |least: u64| nodes.iter().filter(move |node| node.weight >= least);
        let fits = |&least: &u64| heavy(least).map(StoredNode::slots).sum::<usize>() <= room;
        let least = thresholds().find(fits).ok_or(Misfit)?;
        if let Err(misfit) = self.grow(nodes, least) {
            self.start_afresh();
            return Err(misfit);
        }
        self.has_moves_left.store(stored.has_moves_left, Relaxed);
        self.inherited = self.nodes[self.root].tally();
        Ok(())
    }

    fn grow(&self, nodes: &[StoredNode], least: u64) -> Result<(), Misfit> {
        let mut way: Vec<(NodeView<'_>, Position)> = Vec::new();
        for (order, stored) in nodes.iter().enumerate() {
            let plies = stored.plies.checked_sub(nodes[0].plies).ok_or(Misfit)?;
            way.truncate(plies);
            let (view, position) = match way.last() {
                _ if order == 0 => (self.root(), *self.game.position()),
                None => return Err(Misfit),
                // It is too light, or lies below a node that is.
                _ if stored.weight < least || plies > way.len() => continue,
                Some((parent, _)) if stored.edge_index >= parent.edge_count() => {
                    return Err(Misfit);
                }
                Some(&(parent, before)) => match self.child_or_new(parent, stored.edge_index) {
                    Some(child) => (child, before.after(child.node.edge_in().played)),
                    None => break,
                },
            };
            if view.visits() > 0 || !stored.fits(&position) {
                return Err(Misfit);
            }
            view.node.restart(stored.own_value);
            view.node.add(stored.sound_tally());
            if let Some(certainty) = Certainty::unpack(stored.certainty) {
                view.node.prove(certainty);
            }
            if !stored.edges.is_empty() {
                self.expand(view.node, &stored.edges);
            }
            if self.is_full() {
                break;
            }
            for (index, &bits) in (0..=u8::MAX).zip(&stored.verdicts) {
                view.store_verdict(index, PackedVerdict::unpack(bits));
            }
            way.push((view, position));
        }
        Ok(())
    }
}
