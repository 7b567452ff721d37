//! Finds several playouts' routes at once.
//!
//! In a large tree a lone descent spends most of its time waiting for memory, one child after
//! another. So scouts take turns: each asks for the next child that it will need, and makes way.

use std::sync::atomic::Ordering::Acquire;

use engine_core::{Move, prefetch};

use super::Context;
use crate::Tree;
use crate::arena::{NONE, Slot};
use crate::select::enter_child;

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
