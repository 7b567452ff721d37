//! The alpha-beta search of the Tribune chess engine.
//!
//! One principal variation search serves both the root ([`Worker::search_root`]) and the
//! zero-window checks behind vetoes ([`Worker::check`]). The crate starts no threads and reads no
//! clock: a [`Host`] grants it nodes.
//!
//! This crate is **internal**: it changes without notice. Programs use `tribune-hybrid`.

mod contempt;
mod correction;
mod experience;
mod host;
mod isa;
mod job;
mod mate;
mod ordering;
mod params;
mod rules;
mod search;
mod table;
#[cfg(test)]
mod tests;
mod time;
mod vote;
mod worker;

pub use contempt::{Contempt, material};
pub use experience::Experience;
pub use host::{Advice, Effort, Host, Iteration, Line};
pub use job::{Bound, Context, MAX_DEPTH, RootJob};
pub use params::Params;
pub use table::{StoredTable, Table, TableError};
pub use time::TimeManager;
pub use vote::vote;
pub use worker::{SearchStack, Worker};
