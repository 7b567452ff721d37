//! The tree's storage, and the two ways in which it grows.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use engine_core::Game;
use parking_lot::Mutex;

use crate::NodeView;
use crate::arena::{Arena, Budget, NONE, Slot};
use crate::edge::{EDGES_PER_CHUNK, EdgeChunk};
use crate::node::Node;
use crate::tally::Tally;
use crate::veto::VerdictChunk;

/// A search tree within a fixed amount of memory.
pub struct Tree {
    pub(crate) nodes: Arena<Node>,
    pub(crate) edges: Arena<EdgeChunk>,
    pub(crate) verdicts: Arena<VerdictChunk>,
    budget: Budget,
    pub(crate) full: AtomicBool,
    /// Set by the first evaluation that estimates the moves left. Until then they are not summed.
    pub(crate) has_moves_left: AtomicBool,
    /// The oldest position kept. The nodes from here to the root let a user step back.
    pub(crate) top: u32,
    /// The game up to the root.
    pub(crate) game: Game,
    /// How many of the game's moves lead to the top.
    pub(crate) top_ply: usize,
    pub(crate) root: u32,
    /// The root's tally when it became the root. Its ancestors have yet to learn of the rest.
    pub(crate) inherited: Tally,
    /// Subtrees that are out of reach and not yet freed.
    pub(crate) garbage: Mutex<Vec<u32>>,
    /// Chains of edges that could not be completed.
    pub(crate) edge_garbage: Mutex<Vec<u32>>,
    pub(crate) sweep_cursor: u32,
}

impl Tree {
    /// An empty tree at the standard start. It takes its memory as it grows.
    pub fn new(bytes: usize) -> Self {
        Self::with_verdict_share(bytes, 0.0)
    }

    /// The same, with at least a share of the memory, from 0 to 1, kept for verdicts. Memory never
    /// changes its use, so a tree that has filled up with few checks would have no room for more.
    pub fn with_verdict_share(bytes: usize, share: f32) -> Self {
        let mut budget = Budget::new(bytes, 3);
        let for_verdicts = budget.split_off(share);
        let mut tree = Self {
            nodes: Arena::new(&budget, Budget::default()),
            edges: Arena::new(&budget, Budget::default()),
            verdicts: Arena::new(&budget, for_verdicts),
            budget,
            full: AtomicBool::new(false),
            has_moves_left: AtomicBool::new(false),
            top: NONE,
            game: Game::new(),
            top_ply: 0,
            root: NONE,
            inherited: Tally::default(),
            garbage: Mutex::default(),
            edge_garbage: Mutex::default(),
            sweep_cursor: 0,
        };
        tree.start_afresh();
        tree
    }

    /// The position being searched.
    pub fn root(&self) -> NodeView<'_> {
        self.view(self.root)
    }

    /// Whether growth has failed for want of room, so that [`Tree::recycle`] is due.
    pub fn is_full(&self) -> bool {
        self.full.load(Relaxed)
    }

    /// The memory that nodes, edges and verdicts have taken, with what is free again.
    pub fn bytes_taken(&self) -> usize {
        self.nodes.bytes_taken() + self.edges.bytes_taken() + self.verdicts.bytes_taken()
    }

    /// The part of the memory open to nodes and edges that has been taken, in thousandths. What is
    /// free again counts as taken, so a tree that recycles reads as full.
    pub fn permille_full(&self) -> u32 {
        let taken = self.nodes.extent() as usize + self.edges.extent() as usize;
        (taken as u64 * 1000 / (taken + self.slots_left()) as u64) as u32
    }

    /// The nodes or chunks of edges that it can still take memory for.
    pub(crate) fn slots_left(&self) -> usize {
        self.budget.slots_left() + self.nodes.slots_at_hand()
    }

    #[inline]
    pub(crate) fn knows_moves_left(&self) -> bool {
        self.has_moves_left.load(Relaxed)
    }

    pub(crate) fn allocate<T: Slot>(&self, arena: &Arena<T>) -> Option<u32> {
        let slot = arena.allocate(&self.budget);
        if slot.is_none() {
            self.full.store(true, Relaxed);
        }
        slot
    }

    /// Gives a claimed leaf its packed edges, which are in order of falling prior.
    pub(crate) fn expand(&self, leaf: &Node, edges: &[u32]) {
        let mut first = NONE;
        for group in edges.chunks(EDGES_PER_CHUNK).rev() {
            let Some(index) = self.allocate(&self.edges) else {
                self.edge_garbage.lock().push(first);
                return leaf.release_claim();
            };
            let chunk = &self.edges[index];
            for (slot, &edge) in chunk.edges.iter().zip(group) {
                slot.store(edge, Relaxed);
            }
            chunk.link().store(first, Relaxed);
            first = index;
        }
        leaf.publish_edges(first, edges.len() as u8);
    }

    /// The node behind an edge, made if need be. `None` if the tree is full.
    pub(crate) fn child_or_new<'t>(
        &'t self,
        parent: NodeView<'t>,
        edge_index: u8,
    ) -> Option<NodeView<'t>> {
        let mut link = &parent.node.first_child;
        let mut fresh = NONE;
        loop {
            let next = link.load(Acquire);
            if next != NONE && self.nodes[next].edge_index() < edge_index {
                link = self.nodes[next].link();
                continue;
            }
            if next != NONE && self.nodes[next].edge_index() == edge_index {
                if fresh != NONE {
                    // Another thread made the same child first.
                    self.garbage.lock().push(fresh);
                }
                return Some(self.view(next));
            }
            if fresh == NONE {
                fresh = self.allocate(&self.nodes)?;
                self.nodes[fresh].initialise(parent.index, edge_index, parent.edge(edge_index));
            }
            self.nodes[fresh].link().store(next, Relaxed);
            if link.compare_exchange(next, fresh, AcqRel, Relaxed).is_ok() {
                return Some(self.view(fresh));
            }
        }
    }
}
