//! Carrying a playout's result, and any mate that it proves, up to the root.

use std::sync::atomic::Ordering::Relaxed;

use engine_core::Wdl;

use crate::node::Tally;
use crate::{NodeId, NodeView, Proof};

/// Adds the result to each node from `leaf` to the root, and ends the playout's flight.
///
/// With a `gate`, lists the nodes whose weight has changed enough to matter to a scheduler: those
/// at or past the gate that have grown by about a fifth, and the parent of one that just reached it.
pub(crate) fn back_up(leaf: NodeView<'_>, wdl: Wdl, gate: Option<u64>, grown: &mut Vec<NodeId>) {
    let mut tally = Tally::of(wdl);
    for view in leaf.ancestry() {
        let visits = view.node.add(tally);
        view.node.in_flight.fetch_sub(1, Relaxed);
        tally = tally.flipped();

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
        view.node.in_flight.fetch_sub(1, Relaxed);
    }
}

/// Proves what follows for the ancestors of a node that has just been proven.
pub(crate) fn propagate_mate(proven: NodeView<'_>) {
    for view in proven.ancestry().skip(1) {
        match mate_from_children(view) {
            Some(proof) => view.node.prove(proof),
            None => break,
        }
    }
}

fn mate_from_children(view: NodeView<'_>) -> Option<Proof> {
    let mut fastest_win: Option<u16> = None;
    let (mut losing_moves, mut slowest_loss) = (0, 0);
    for child in view.children() {
        match child.proof() {
            Some(Proof::Mated(plies)) => {
                fastest_win = Some(fastest_win.unwrap_or(plies).min(plies))
            }
            Some(Proof::Mates(plies)) => {
                losing_moves += 1;
                slowest_loss = slowest_loss.max(plies);
            }
            _ => {}
        }
    }
    match fastest_win {
        Some(plies) => Some(Proof::Mates(plies + 1)),
        None => (losing_moves == view.edge_count()).then_some(Proof::Mated(slowest_loss + 1)),
    }
}
