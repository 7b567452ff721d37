//! The evaluation whose scores the data holds.

use std::path::Path;

use anyhow::Result;
use engine_core::StaticEvaluator;
use hybrid::catalogue::Slot;

use crate::{files, nnue_eval};

#[derive(clap::Args)]
pub struct Teacher {
    /// The teacher: an NNUE, a name from `tribune nets list`, or `classical` [default: the embedded NNUE]
    #[arg(long, value_name = "FILE")]
    eval_file: Option<String>,
}

impl Teacher {
    /// With the hash of its file.
    pub fn load(&self) -> Result<(Box<dyn StaticEvaluator>, String)> {
        Ok(match self.eval_file.as_deref() {
            None => (
                nets::embedded::nnue()?.evaluator(),
                files::sha256(nets::embedded::NNUE)?,
            ),
            Some(name @ "classical") => (Box::new(nets::classical::Classical), name.to_owned()),
            Some(path) => {
                let path = files::net(Slot::Eval, Path::new(path))?;
                (
                    nnue_eval::load(&path)?.evaluator(),
                    files::sha256_of(&path)?,
                )
            }
        })
    }
}
