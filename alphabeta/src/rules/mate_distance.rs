//! Mate-distance pruning: nothing here can beat a mate that is nearer the root.

use engine_core::value::{self, Value};

use crate::search::Node;

#[inline(always)]
pub(crate) fn mate_distance_pruning(node: &mut Node) -> Option<Value> {
    node.alpha = node.alpha.max(value::mated_in(node.ply));
    node.beta = node.beta.min(value::mate_in(node.ply + 1));
    (node.alpha >= node.beta).then_some(node.alpha)
}
