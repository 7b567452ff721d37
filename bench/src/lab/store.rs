//! An experiment's folder.
//!
//! `experiment.json` is written once. Each run or shard appends its games to a journal of its
//! own, `games*.jsonl`, and keeps a `plan*.json`. Every other file is derived from these.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::experiment::{Experiment, FORMAT_VERSION};
use super::record::Record;
use crate::files;
use crate::stats::Encounter;

const EXPERIMENT_FILE: &str = "experiment.json";
pub const PGN_FILE: &str = "games.pgn";

pub fn read_experiment(folder: &Path) -> Result<Option<Experiment>> {
    let path = folder.join(EXPERIMENT_FILE);
    if !path.exists() {
        return Ok(None);
    }
    let read = || {
        let value: serde_json::Value = serde_json::from_slice(&std::fs::read(&path)?)?;
        ensure!(
            value["version"] == FORMAT_VERSION,
            "it has version {}, and this program reads version {FORMAT_VERSION}",
            value["version"]
        );
        let experiment: Experiment = serde_json::from_value(value)?;
        ensure!(
            experiment.players.len() >= 2,
            "it has fewer than two players"
        );
        Ok(Some(experiment))
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Makes a folder the home of an experiment, unless it has one, and returns the one it then has.
pub fn claim(folder: &Path, experiment: &Experiment) -> Result<Experiment> {
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    let has_games = folder.join(PGN_FILE).exists() || !journals(folder)?.is_empty();
    let path = folder.join(EXPERIMENT_FILE);
    if !path.exists() {
        ensure!(
            !has_games,
            "{} holds games but no {EXPERIMENT_FILE}: choose another folder",
            folder.display()
        );
        files::create_once(&path, &(serde_json::to_string_pretty(experiment)? + "\n"))?;
    }
    read_experiment(folder)?.with_context(|| format!("{} has vanished", path.display()))
}

fn journals(folder: &Path) -> Result<Vec<PathBuf>> {
    files_named(folder, "games", ".jsonl")
}

pub fn files_named(folder: &Path, start: &str, end: &str) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in
        std::fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?
    {
        let name = entry?.file_name();
        if name
            .to_str()
            .is_some_and(|name| name.starts_with(start) && name.ends_with(end))
        {
            paths.push(folder.join(name));
        }
    }
    paths.sort();
    Ok(paths)
}

/// Games by their index, each once. Their PGN stays on the disk.
#[derive(Default)]
pub struct Games {
    records: BTreeMap<u64, Record>,
    /// The journal and the offset that each game was read from.
    origins: BTreeMap<u64, (usize, u64)>,
    journals: Vec<PathBuf>,
    /// Lines that could not be read, whose games count as unplayed.
    pub damaged: Vec<String>,
    /// Second, different playings of a game, which are not counted.
    pub replayed: usize,
}

impl Games {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut games = Self::default();
        games.read_more(folder)?;
        Ok(games)
    }

    pub fn read_more(&mut self, folder: &Path) -> Result<()> {
        for path in journals(folder)? {
            let mut number = 0;
            files::read_journal(&path, |offset, line| {
                number += 1;
                match serde_json::from_slice::<Record>(line) {
                    Ok(record) if record.white_half_points <= 2 && record.index < u64::MAX => {
                        self.origins
                            .entry(record.index)
                            .or_insert((self.journals.len(), offset));
                        self.insert(record);
                    }
                    _ => self
                        .damaged
                        .push(format!("{}, line {number}", path.display())),
                }
            })?;
            self.journals.push(path);
        }
        Ok(())
    }

    pub fn insert(&mut self, record: Record) {
        match self.records.entry(record.index) {
            Entry::Vacant(place) => drop(place.insert(Record {
                pgn: String::new(),
                ..record
            })),
            Entry::Occupied(first) => {
                self.replayed += usize::from(first.get().moves != record.moves)
            }
        }
    }

    pub fn get(&self, index: u64) -> Option<&Record> {
        self.records.get(&index)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Record> + ExactSizeIterator {
        self.records.values()
    }

    /// The games that were read, in order and in full.
    pub fn in_full(&self) -> impl Iterator<Item = Result<Record>> {
        self.origins.values().map(|&(journal, offset)| {
            let mut file = files::open(&self.journals[journal])?;
            file.seek(SeekFrom::Start(offset))?;
            let mut line = String::new();
            BufReader::new(file).read_line(&mut line)?;
            Ok(serde_json::from_str(&line)?)
        })
    }

    pub fn write_pgn(&self, folder: &Path) -> Result<()> {
        files::replace(&folder.join(PGN_FILE), |file| {
            self.in_full()
                .try_for_each(|record| Ok(file.write_all(record?.pgn.as_bytes())?))
        })
    }

    /// What the first player of a pair scored with White and with Black.
    pub fn half_points(&self, pair: u64) -> [Option<u8>; 2] {
        let scored = |index| self.get(index).map(|record| record.white_half_points);
        [
            scored(2 * pair),
            scored(2 * pair + 1).map(|white| 2 - white),
        ]
    }

    /// The results of a pair, once both of its games are in.
    pub fn complete_pair(&self, pair: u64) -> Option<[Option<u8>; 2]> {
        Some(self.half_points(pair)).filter(|games| games.iter().all(Option::is_some))
    }

    pub fn encounters(&self, experiment: &Experiment) -> Vec<Encounter> {
        let mut pairs: Vec<u64> = self.records.keys().map(|index| index / 2).collect();
        pairs.dedup();
        let encounter = |pair| Encounter {
            players: experiment.fixture(2 * pair).seats,
            half_points: self.half_points(pair),
        };
        pairs.into_iter().map(encounter).collect()
    }
}
