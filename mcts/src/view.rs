//! Read access to nodes and edges.

use std::sync::atomic::Ordering::{Acquire, Relaxed};

use engine_core::{Move, Wdl};

use crate::edge::{EDGES_PER_CHUNK, Edge};
use crate::node::Node;
use crate::{EdgeSet, PackedVerdict, Proof, Tree};

/// Names a node for as long as it is not recycled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId {
    index: u32,
    generation: u32,
}

/// A node of a borrowed tree.
#[derive(Clone, Copy)]
pub struct NodeView<'t> {
    pub(crate) tree: &'t Tree,
    pub(crate) node: &'t Node,
    pub(crate) index: u32,
}

/// A move from a node.
#[derive(Clone, Copy)]
pub struct EdgeView<'t> {
    /// Its place among the node's edges, which are in order of falling prior.
    pub index: u8,
    /// The move.
    pub played: Move,
    /// The policy's probability, after its temperature.
    pub prior: f32,
    /// What checks have shown.
    pub verdict: PackedVerdict,
    /// The node that it leads to, once it has been selected.
    pub child: Option<NodeView<'t>>,
}

impl EdgeView<'_> {
    /// Playouts that took this edge.
    pub fn visits(&self) -> u64 {
        self.child.map_or(0, NodeView::visits)
    }

    /// The chances for the side that plays the move, once it has been visited.
    pub fn wdl(&self) -> Option<Wdl> {
        self.child
            .filter(|child| child.visits() > 0)
            .map(|child| child.wdl().flipped())
    }

    /// Playouts that took this edge and are not yet backed up.
    pub fn in_flight(&self) -> u64 {
        self.child.map_or(0, NodeView::in_flight)
    }

    /// Lc0's V: the value of the position after the move, with no search, for the side that plays it.
    pub fn own_value(&self) -> Option<f32> {
        self.child?.own_value().map(|value| -value)
    }

    /// Lc0's M: the plies left after the move.
    pub fn moves_left(&self) -> Option<f32> {
        self.child?.moves_left()
    }

    /// What is certain for the side that has to answer the move.
    pub fn reply_proof(&self) -> Option<Proof> {
        self.child?.proof()
    }
}

impl Tree {
    #[inline]
    pub(crate) fn view(&self, index: u32) -> NodeView<'_> {
        NodeView {
            tree: self,
            node: &self.nodes[index],
            index,
        }
    }

    /// The node with an id from this tree, unless it has been recycled since.
    pub fn node(&self, id: NodeId) -> Option<NodeView<'_>> {
        Some(self.view(id.index)).filter(|view| view.id() == id)
    }
}

impl<'t> NodeView<'t> {
    /// A name that outlives the borrow.
    #[inline]
    pub fn id(self) -> NodeId {
        NodeId {
            index: self.index,
            generation: self.node.generation.load(Relaxed),
        }
    }

    /// Playouts that reached this node.
    #[inline]
    pub fn visits(self) -> u64 {
        self.node.visits()
    }

    /// The chances for the side to move: proven, or else the mean over the visits.
    pub fn wdl(self) -> Wdl {
        self.node.wdl()
    }

    /// Playouts that have passed through here and are not yet backed up.
    pub fn in_flight(self) -> u64 {
        self.node.in_flight()
    }

    /// The evaluator's win minus loss for the side to move, or the result of a position that needed
    /// no evaluation. `None` until there is either.
    pub fn own_value(self) -> Option<f32> {
        match self.edge_count() {
            0 => self.proof().map(|proof| proof.wdl().q()),
            _ => Some(self.node.own_value()),
        }
    }

    /// The plies left in the game: to a proven mate, or else the mean over the visits. `None` with
    /// no visit, or with an evaluator that does not estimate them.
    pub fn moves_left(self) -> Option<f32> {
        (self.tree.knows_moves_left() && self.visits() > 0).then(|| self.node.moves_left())
    }

    /// What is certain for the side to move.
    pub fn proof(self) -> Option<Proof> {
        self.node.proof()
    }

    /// The number of legal moves, or 0 until the node is expanded.
    #[inline]
    pub fn edge_count(self) -> u8 {
        self.node.edge_count()
    }

    /// The node before this one and the index of the edge between them. `None` at the root.
    #[inline]
    pub fn parent(self) -> Option<(Self, u8)> {
        let parent = || {
            (
                self.tree.view(self.node.parent.load(Relaxed)),
                self.node.edge_index(),
            )
        };
        (self.index != self.tree.root).then(parent)
    }

    /// This node, then each one up to the root.
    #[inline]
    pub(crate) fn ancestry(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |view| view.parent().map(|(parent, _)| parent))
    }

    /// The moves from the root to here.
    pub fn line(self) -> Vec<Move> {
        let mut line: Vec<Move> = self
            .ancestry()
            .map(|view| view.node.edge_in().played)
            .collect();
        line.pop();
        line.reverse();
        line
    }

    /// The nodes behind the edges that have been selected, in edge order.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Self> {
        let tree = self.tree;
        let chain = tree.nodes.chain(self.node.first_child.load(Acquire));
        chain.map(move |(index, node)| Self { tree, node, index })
    }

    /// The sum of the priors of the moves that have visits.
    pub fn visited_policy(self) -> f32 {
        let visited = self.children().filter(|child| child.visits() > 0);
        visited.fold(0.0, |sum, child| sum + child.node.edge_in().prior.get())
    }

    /// Every edge, in order of falling prior.
    pub fn edges(self) -> impl Iterator<Item = EdgeView<'t>> {
        let mut children = self.children().peekable();
        self.stored_edges()
            .zip(self.verdicts())
            .zip(0..)
            .map(move |((edge, verdict), index)| EdgeView {
                index,
                played: edge.played,
                prior: edge.prior.get(),
                verdict,
                child: children.next_if(|child| child.node.edge_index() == index),
            })
    }

    /// The edges whose moves are not among `allowed`.
    pub fn edges_outside(self, allowed: &[Move]) -> EdgeSet {
        let mut outside = EdgeSet::default();
        for (edge, index) in self.stored_edges().zip(0..) {
            outside.set(index, !allowed.contains(&edge.played));
        }
        outside
    }

    /// The index of a move's edge.
    pub fn index_of(self, played: Move) -> Option<u8> {
        self.stored_edges()
            .position(|edge| edge.played == played)
            .map(|index| index as u8)
    }

    pub(crate) fn stored_edges(self) -> impl Iterator<Item = Edge> {
        // The count is read first: it is what publishes the chunks.
        let count = usize::from(self.edge_count());
        let chunks = self.tree.edges.chain(self.node.edges.load(Relaxed));
        let slots = chunks.flat_map(|(_, chunk)| &chunk.edges).take(count);
        slots.map(|bits| Edge::unpack(bits.load(Relaxed)))
    }

    #[inline]
    pub(crate) fn edge(self, index: u8) -> Edge {
        let index = usize::from(index);
        let mut chunks = self.tree.edges.chain(self.node.edges.load(Relaxed));
        chunks
            .nth(index / EDGES_PER_CHUNK)
            .map_or(Edge::ABSENT, |(_, chunk)| {
                Edge::unpack(chunk.edges[index % EDGES_PER_CHUNK].load(Relaxed))
            })
    }
}
