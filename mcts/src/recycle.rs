//! Making room in a full tree, in slices short enough not to be noticed on the clock.

use std::sync::atomic::Ordering::Relaxed;

use crate::Tree;
use crate::arena::{NONE, Slot};
use crate::node::Node;

/// The most nodes that one call sets out to free.
const SLICE: usize = 4096;
/// How many slots a sweep may look at for each node that it is to free.
const SWEEP_EFFORT: usize = 16;
/// Only a tenth of the slots may hold parents, and the median of too few would at times be far too high.
const SAMPLES: u32 = 1024;

impl Tree {
    /// Frees some nodes: first those that the root cannot reach, then the least visited subtrees.
    /// A node that loses its children keeps its own averages, edges and verdicts.
    pub fn recycle(&mut self) {
        let wanted = SLICE.min(self.nodes.extent() as usize / 16).max(1);
        while let Some(chain) = self.edge_garbage.get_mut().pop() {
            self.edges.free_chain(chain);
        }
        let mut freed = self.free_garbage(wanted);
        if freed < wanted {
            self.drop_ancestors();
            freed += self.free_garbage(wanted - freed);
        }
        if freed < wanted {
            self.sweep(wanted - freed);
        }
        *self.full.get_mut() = false;
    }

    /// Makes the root the top, and all that is not below it garbage.
    pub(crate) fn drop_ancestors(&mut self) {
        if self.top == self.root {
            return;
        }
        let root = &self.nodes[self.root];
        let mut link = &self.nodes[root.parent.load(Relaxed)].first_child;
        while link.load(Relaxed) != self.root {
            link = self.nodes[link.load(Relaxed)].link();
        }
        link.store(root.link().swap(NONE, Relaxed), Relaxed);
        self.garbage.get_mut().push(self.top);
        (self.top, self.top_ply) = (self.root, self.game.moves().len());
    }

    /// Frees up to `limit` unreachable nodes, and returns how many.
    pub(crate) fn free_garbage(&mut self, limit: usize) -> usize {
        for freed in 0..limit {
            let Some(index) = self.garbage.get_mut().pop() else {
                return freed;
            };
            self.discard_children(index);
            let node = &self.nodes[index];
            node.generation.fetch_add(1, Relaxed);
            self.edges.free_chain(node.edges.load(Relaxed));
            self.verdicts.free_chain(node.verdicts.load(Relaxed));
            self.nodes.free(index);
        }
        limit
    }

    fn discard_children(&mut self, index: u32) {
        let first = self.nodes[index].first_child.swap(NONE, Relaxed);
        self.garbage
            .get_mut()
            .extend(self.nodes.chain(first).map(|(child, _)| child));
    }

    /// Goes round the slots, taking the children of the less visited half of the parents.
    fn sweep(&mut self, wanted: usize) {
        let extent = self.nodes.extent();
        let threshold = self.median_parent_visits();
        let mut freed = 0;
        for _ in 0..wanted * SWEEP_EFFORT {
            self.sweep_cursor = (self.sweep_cursor + 1) % extent;
            let node = &self.nodes[self.sweep_cursor];
            if can_lose_children(node)
                && node.visits() <= threshold
                && self.sweep_cursor != self.root
            {
                self.discard_children(self.sweep_cursor);
                freed += self.free_garbage(usize::MAX);
            }
            if freed >= wanted {
                break;
            }
        }
    }

    fn median_parent_visits(&self) -> u64 {
        let extent = self.nodes.extent();
        let stride = (extent / SAMPLES).max(1);
        let sampled = (self.sweep_cursor % stride..extent).step_by(stride as usize);
        let parents = sampled
            .map(|index| &self.nodes[index])
            .filter(|node| can_lose_children(node));
        let mut visits: Vec<u64> = parents.map(Node::visits).collect();
        visits.sort_unstable();
        visits.get(visits.len() / 2).copied().unwrap_or(0)
    }
}

/// A proven node's children are its proof, and those of a node in flight are being used.
fn can_lose_children(node: &Node) -> bool {
    node.first_child.load(Relaxed) != NONE && node.in_flight() == 0 && node.proof().is_none()
}
