//! The tree search of the Tribune chess engine: Lc0's PUCT, over edges that can be vetoed.
//!
//! This crate is **internal**: it changes without notice. Programs use `tribune-hybrid`.
//!
//! Any number of threads share a [`Tree`] and each runs its own [`Batch`] of playouts. Only
//! [`Tree::set_root`] and [`Tree::recycle`] need the tree to themselves.

mod arena;
mod backup;
mod batch;
mod cache;
mod edge;
mod exhaustion;
mod moves_left;
mod node;
mod prediction;
mod proof;
mod puct;
mod ranking;
mod recycle;
mod reuse;
mod select;
mod stored;
mod tally;
#[cfg(test)]
mod tests;
mod tree;
mod veto;
mod view;

pub use batch::{Batch, Context, PLAYOUTS_PER_LEAF};
pub use cache::Cache;
pub use prediction::validate;
pub use proof::Proof;
pub use puct::{Params, Puct, PuctTerms};
pub use stored::{Misfit, StoredTree};
pub use tree::Tree;
pub use veto::{Bars, EdgeSet, PackedVerdict, Reference};
pub use view::{EdgeView, NodeId, NodeView};
