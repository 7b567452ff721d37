//! Selection: PUCT among the moves that are not vetoed.

use engine_core::Move;

use crate::puct::Choice;
use crate::{Context, EdgeSet, NodeView};

/// Takes a playout one ply down from the node after `line`. `None` if there is no way on.
#[inline]
pub(crate) fn enter_child<'t>(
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
