//! How far a suite has got, so that the same command goes on from there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::scores::MoveResult;
use crate::engine::Player;
use crate::lab::{DEFAULT_HOME, Usage};
use crate::{files, pool};

const VERSION: u32 = 1;
const SAVING_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Default, Serialize, Deserialize)]
struct Work {
    /// Each player's, since a second measurement would change the limit in mid-run.
    playout_costs: Vec<Option<u32>>,
    /// Each player's move and what it spent, by the position's number among those of all files.
    answers: BTreeMap<usize, Vec<(MoveResult, Usage)>>,
}

pub struct Bookmark {
    path: PathBuf,
    work: Work,
    saved: Instant,
}

impl Bookmark {
    /// The file's name follows from all that the answers depend on, so it is never stale.
    pub fn open(recipe: &impl Serialize) -> Result<Self> {
        let name = format!("suite-v{VERSION}-{}.json", files::fingerprint(recipe)?);
        Ok(Self::at(Path::new(DEFAULT_HOME).join(name)))
    }

    /// The positions of a damaged file are simply searched again.
    fn at(path: PathBuf) -> Self {
        let bytes = std::fs::read(&path).unwrap_or_default();
        Self {
            work: serde_json::from_slice(&bytes).unwrap_or_default(),
            path,
            saved: Instant::now(),
        }
    }

    /// Gives the players the costs of the earlier run, and `measure`s any that are missing.
    pub fn settle_costs(
        &mut self,
        players: &mut [Player],
        measure: impl FnOnce(&mut [Player]) -> Result<()>,
    ) -> Result<()> {
        for (player, &cost) in players.iter_mut().zip(&self.work.playout_costs) {
            player.playout_cost = cost;
        }
        measure(players)?;
        self.work.playout_costs = players.iter().map(|player| player.playout_cost).collect();
        Ok(())
    }

    pub fn done(&self) -> usize {
        self.work.answers.len()
    }

    pub fn has(&self, number: usize) -> bool {
        self.work.answers.contains_key(&number)
    }

    pub fn add(&mut self, number: usize, answers: Vec<(MoveResult, Usage)>) {
        self.work.answers.insert(number, answers);
        if self.saved.elapsed() >= SAVING_INTERVAL {
            // A suite also runs in a folder that cannot be written.
            let _ = self.save();
            self.saved = Instant::now();
        }
    }

    /// Keeps the work of a run that `error` has ended, and adds what became of it.
    pub fn keep_after(&self, error: anyhow::Error) -> anyhow::Error {
        if self.done() == 0 {
            return error;
        }
        error.context(match self.save() {
            Ok(()) => pool::RESUMES.to_owned(),
            Err(cause) => format!("stopped, and {cause:#}"),
        })
    }

    /// The answers of a run that is complete, in order.
    pub fn close(self) -> impl Iterator<Item = Vec<(MoveResult, Usage)>> {
        let _ = std::fs::remove_file(&self.path);
        self.work.answers.into_values()
    }

    fn save(&self) -> Result<()> {
        std::fs::create_dir_all(DEFAULT_HOME)
            .with_context(|| format!("cannot create {DEFAULT_HOME}"))?;
        files::replace(&self.path, |file| {
            Ok(serde_json::to_writer(file, &self.work)?)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bookmark_of_version_1_opens() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
        let work = Bookmark::at(folder.join("tests/fixtures/suite-v1.json")).work;
        assert_eq!(work.playout_costs, [Some(50)]);
        let (answer, usage) = &work.answers[&0][0];
        assert_eq!((answer.solved, usage.moves), (Some(true), 1));
    }
}
