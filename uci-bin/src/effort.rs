//! How long `analyse` and `annotate` search a position.

use std::time::Duration;

use clap::value_parser;
use hybrid::Limits;

#[derive(clap::Args)]
pub struct Effort {
    /// Playouts for a position, or nodes in alphabeta mode
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// Milliseconds for a position
    #[arg(long, value_name = "MS", value_parser = value_parser!(u64).range(1..))]
    movetime: Option<u64>,
    /// Alpha-beta's depth for a position, in plies
    #[arg(long, value_name = "PLIES", value_parser = value_parser!(u32).range(1..))]
    depth: Option<u32>,
}

impl Effort {
    /// The limits given, if any was.
    pub fn limits(&self) -> Option<Limits> {
        let mut limits = Limits::infinite();
        limits.nodes = self.nodes;
        limits.movetime = self.movetime.map(Duration::from_millis);
        limits.depth = self.depth;
        Some(limits).filter(|limits| *limits != Limits::infinite())
    }
}
