//! How many games a folder is meant to hold, and which of them it lacks.
//!
//! The count is no part of the experiment, since a run can be extended. Each run or shard keeps
//! its own beside its journal, and the highest one holds.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::experiment::{Design, Experiment};
use super::{Games, Shard, store};
use crate::files;

const VERSION: u32 = 1;
/// The games of a test that is to go on until its verdict.
pub const OPEN_ENDED: u64 = 1_000_000;
const MAX_NAMED_SHARDS: usize = 8;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// In all pairings and shards together.
    games: u64,
    shards: u64,
}

#[derive(Default)]
pub struct Plan {
    /// `None` if no run has stored it.
    games: Option<u64>,
    /// The most shards that the games have been dealt to.
    shards: u64,
}

/// A folder's games against its plan.
#[derive(Serialize)]
pub struct Completion {
    /// `None` if that is unknown, or up to a sequential test.
    pub planned_games: Option<u64>,
    missing_games: u64,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

impl Plan {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut plan = Self::default();
        plan.read_more(folder)?;
        Ok(plan)
    }

    pub fn read_more(&mut self, folder: &Path) -> Result<()> {
        for path in store::files_named(folder, "plan", ".json")? {
            let read = || {
                let stored: Stored = serde_json::from_reader(files::open(&path)?)?;
                ensure!(
                    stored.version == VERSION,
                    "it has version {}, and this program reads version {VERSION}",
                    stored.version
                );
                Ok(stored)
            };
            let stored = read().with_context(|| format!("cannot read {}", path.display()))?;
            self.raise(stored.games, stored.shards);
        }
        Ok(())
    }

    pub fn raise(&mut self, games: u64, shards: u64) {
        self.games = self.games.max(Some(games));
        self.shards = self.shards.max(shards);
    }

    /// The caller holds the lock of the shard's journal.
    pub fn save(&self, folder: &Path, shard: Shard) -> Result<()> {
        let Some(games) = self.games else {
            return Ok(());
        };
        let stored = Stored {
            version: VERSION,
            games,
            shards: self.shards,
        };
        let path = folder.join(format!("plan{}.json", shard.suffix()));
        files::replace(&path, |file| {
            Ok(writeln!(file, "{}", serde_json::to_string(&stored)?)?)
        })
    }

    pub fn completion(
        &self,
        experiment: &Experiment,
        games: &Games,
        has_verdict: bool,
    ) -> Completion {
        let is_test = matches!(experiment.design, Design::Sprt(_));
        let planned = match &experiment.design {
            Design::Spsa(spsa) => Some(spsa.games()),
            _ if has_verdict || is_test && self.games == Some(OPEN_ENDED) => None,
            _ => self.games,
        };
        // Whatever the plan, every game up to the last pair that was begun is due.
        let begun = games.iter().next_back();
        let begun = begun.map_or(0, |last| (last.index | 1).saturating_add(1));
        let due = planned.unwrap_or(0).max(begun);
        let missing = due - games.iter().len() as u64;

        let mut warnings = Vec::new();
        if missing > 0 {
            let whole = planned.map_or("schedule so far".to_owned(), |_| format!("{due} planned"));
            warnings.push(format!("games still missing from the {whole}: {missing}"));
            warnings.extend(self.unfinished_shards(games, due));
        }
        if is_test && !has_verdict && planned.is_none() {
            warnings.push("the test is unfinished: it has not reached a verdict".to_owned());
        }
        Completion {
            planned_games: planned.map(|_| due),
            missing_games: missing,
            warnings,
        }
    }

    fn unfinished_shards(&self, games: &Games, due: u64) -> Option<String> {
        let count = Some(self.shards).filter(|&count| count > 1)?;
        let mut played: HashMap<Shard, u64> = HashMap::new();
        for record in games.iter() {
            *played.entry(Shard::of(record.index, count)).or_default() += 1;
        }
        let shards = (0..count.min(due / 2)).map(|pair| Shard::of(2 * pair, count));
        let mut unfinished = shards.filter_map(|shard| {
            let lacks = shard
                .share_of(due)
                .saturating_sub(*played.get(&shard).unwrap_or(&0));
            (lacks > 0).then(|| format!("{shard} lacks {lacks}"))
        });
        let mut named: Vec<String> = unfinished.by_ref().take(MAX_NAMED_SHARDS).collect();
        named.extend(unfinished.next().map(|_| "and more".to_owned()));
        Some(format!("unfinished shards: {}", named.join(", ")))
    }
}
