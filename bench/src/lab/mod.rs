//! Experiments that play games: their definition, their folder, and what is said of them.

mod adjudication;
pub mod contest;
mod experiment;
pub mod folders;
mod handicap;
mod openings;
mod plan;
mod record;
mod referee;
mod session;
mod shard;
mod store;
mod summary;
mod termination;
mod usage;
mod warnings;

pub use experiment::Design;
pub use handicap::Handicap;
pub use session::{DEFAULT_HOME, Session, SessionArgs};
pub use shard::Shard;
pub use store::Games;
pub use usage::Usage;
