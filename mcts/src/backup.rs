//! Carrying a playout's result up to the root.

use crate::tally::{Estimate, Tally};
use crate::{NodeId, NodeView};

/// Adds the result to each node from `leaf` to the root, and ends the playout's flight.
///
/// With a `gate`, lists the nodes whose weight has changed enough to matter to a scheduler: those
/// at or past the gate that have grown by about a fifth, and the parent of one that just reached it.
pub(crate) fn back_up(
    leaf: NodeView<'_>,
    result: Estimate,
    gate: Option<u64>,
    grown: &mut Vec<NodeId>,
) {
    let mut tally = Tally::of(result);
    let with_moves_left = leaf.tree.knows_moves_left();
    for view in leaf.ancestry() {
        let visits = view.node.land(tally, with_moves_left);
        tally = tally.for_parent();

        if gate == Some(visits) {
            grown.push(view.id());
            grown.extend(view.parent().map(|(parent, _)| parent.id()));
        } else if gate.is_some_and(|gate| visits > gate) && is_milestone(visits) {
            grown.push(view.id());
        }
    }
}

/// Whether the count has at most three significant bits: 1 to 8, 10, 12, 14, 16, 20, 24...
fn is_milestone(visits: u64) -> bool {
    visits >> visits.trailing_zeros() < 8
}

/// Ends the flight of a playout that has no result.
pub(crate) fn withdraw(leaf: NodeView<'_>) {
    for view in leaf.ancestry() {
        view.node.leave();
    }
}
