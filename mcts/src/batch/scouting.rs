//! Finds several playouts' routes at once.
//!
//! In a large tree a lone descent spends most of its time waiting for memory, one child after
//! another. So scouts take turns: each asks for the next child that it will need, and makes way.

use std::sync::atomic::Ordering::Acquire;

use engine_core::{Move, prefetch};

use super::Context;
use crate::pool::{NONE, Slot};
use crate::select::Choice;
use crate::{EdgeSet, NodeView, Tree};

/// A node with more than this part of the root's visits is read often enough to stay cached.
const CACHED_PART: u64 = 32;

/// The start of a playout, which is in flight at the root and at each of these nodes.
#[derive(Default)]
pub(super) struct Route {
    pub(super) nodes: Vec<u32>,
    line: Vec<Move>,
}

/// The end of a route that goes on.
struct Scout {
    route: usize,
    node: u32,
    /// The child that is on its way from memory. With none, the node is ready for selection.
    awaited: u32,
}

#[derive(Default)]
pub(super) struct Scouts {
    routes: Vec<Route>,
    active: Vec<Scout>,
}

impl Scouts {
    /// Starts `count` playouts. Draws by the history are left for the caller to find.
    pub(super) fn send(&mut self, tree: &Tree, context: &Context<'_>, count: usize) -> &[Route] {
        let root = tree.root();
        let cached_visits = root.visits() / CACHED_PART;
        self.routes
            .resize_with(count.max(self.routes.len()), Route::default);
        for (rank, route) in self.routes[..count].iter_mut().enumerate() {
            route.nodes.clear();
            route.line.clear();
            root.node.enter();
            self.active.push(Scout {
                route: rank,
                node: root.index,
                awaited: NONE,
            });
        }
        while !self.active.is_empty() {
            self.active.retain_mut(|scout| {
                if scout.awaited != NONE {
                    scout.wait_for(tree, tree.nodes[scout.awaited].link().load(Acquire));
                    return true;
                }
                let route = &mut self.routes[scout.route];
                let Some(child) = enter_child(tree.view(scout.node), &route.line, context) else {
                    return false;
                };
                route.nodes.push(child.index);
                route.line.push(child.node.edge_in().played);
                scout.node = child.index;
                let goes_on = child.edge_count() > 0 && child.proof().is_none();
                if goes_on && child.visits() <= cached_visits {
                    prefetch(&tree.edges[child.node.edges.load(Acquire)]);
                    scout.wait_for(tree, child.node.first_child.load(Acquire));
                }
                goes_on
            });
        }
        &self.routes[..count]
    }
}

impl Scout {
    #[inline]
    fn wait_for(&mut self, tree: &Tree, child: u32) {
        self.awaited = child;
        prefetch(&tree.nodes[child]);
    }
}

/// The edge that continues alpha-beta's line, if it has had less than its share of playouts. The
/// policy may give that move none, and then the tree could never come to agree with it.
#[inline]
fn starved_edge(view: NodeView<'_>, line: &[Move], context: &Context<'_>) -> Option<u8> {
    let onward = context.bars?.0.first()?.moves.strip_prefix(line)?;
    let index = view.index_of(*onward.first()?)?;
    let child = view
        .children()
        .find(|child| child.node.edge_index() == index);
    let started = child.map_or(0, |child| child.visits() + child.in_flight());
    let due = view.visits() * context.params.tree_seed_share as u64 / 100;
    (started < due).then_some(index)
}

/// Takes a playout one ply down from the node after `line`. `None` if there is no way on.
#[inline]
pub(super) fn enter_child<'t>(
    view: NodeView<'t>,
    line: &[Move],
    context: &Context<'_>,
) -> Option<NodeView<'t>> {
    let restricted = line.is_empty() && context.root_moves.len() < view.edge_count().into();
    let excluded = if restricted {
        view.edges_outside(context.root_moves)
    } else {
        EdgeSet::default()
    };
    let blocked = view.blocked_edges(context.bars, line, excluded);
    let choice = starved_edge(view, line, context)
        .filter(|&index| !blocked.contains(index))
        .map(Choice::Untried)
        .or_else(|| context.puct.select(context.params, view, &blocked));
    let child = match choice? {
        Choice::Child(child) => child,
        Choice::Untried(index) => view.tree.child_or_new(view, index)?,
    };
    child.node.enter();
    Some(child)
}
