//! The `rate` command.

use std::path::PathBuf;

use anyhow::{Result, bail};

#[derive(clap::Args)]
pub struct Args {
    /// PGN files
    files: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    bail!("cannot rate {} files yet", args.files.len())
}
