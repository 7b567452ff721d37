//! Appends games to a data file in order, so that it is the same however the work was divided.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use nets::train::data_file::{self, Index};
use nets::train::record::GameRecord;
use serde_json::Value;

use crate::files;
use crate::progress::Progress;

pub struct Output {
    file: File,
    path: PathBuf,
    next_number: u64,
    /// Games that were finished ahead of their turn, or why they are left out.
    waiting: BTreeMap<usize, Result<GameRecord, String>>,
    turn: usize,
    progress: Progress,
    expected: Option<u64>,
    /// Labels written by this run: on the games' positions, and in side lines.
    labels: [usize; 2],
    skipped: u64,
}

impl Output {
    /// Creates the file, or resumes one with the same recipe after its last whole record.
    pub fn open(path: &Path, recipe: &Value) -> Result<Self> {
        if !path.exists() {
            files::create_once(path, data_file::header(&recipe.to_string()))?;
        }
        let file = engine_core::output::lock(path, path)?;
        Self::resume(file, path, recipe)
            .with_context(|| format!("cannot add to {}", path.display()))
    }

    fn resume(mut file: File, path: &Path, recipe: &Value) -> Result<Self> {
        let mut index = Index::of(&mut file)?;
        // A run that failed before its first game must not stand in the way of the corrected one.
        if index.entries.is_empty() {
            file.set_len(0)?;
            file.rewind()?;
            file.write_all(&data_file::header(&recipe.to_string()))?;
            index = Index::of(&mut file)?;
        }
        if let Some(difference) = files::difference(&serde_json::from_str(&index.recipe)?, recipe) {
            bail!("it was made with {difference}");
        }
        let last = index.entries.last().map(|entry| entry.read(&mut file));
        let next_number = last
            .transpose()?
            .map_or(0, |game| game.number.saturating_add(1));
        file.set_len(index.end)?;
        file.seek(SeekFrom::End(0))?;
        Ok(Self {
            file,
            path: path.to_owned(),
            next_number,
            waiting: BTreeMap::new(),
            turn: 0,
            progress: Progress::new("games", index.entries.len() as u64),
            expected: None,
            labels: [0; 2],
            skipped: 0,
        })
    }

    /// One more than the number of the last game that the file had when it was opened.
    pub fn next_number(&self) -> u64 {
        self.next_number
    }

    pub fn expect(&mut self, more_games: u64) {
        self.expected = Some(self.progress.done() + more_games);
    }

    /// `turn` counts from 0 in each run.
    pub fn add(&mut self, turn: usize, game: Result<GameRecord, String>) -> Result<()> {
        self.waiting.insert(turn, game);
        while let Some(game) = self.waiting.remove(&self.turn) {
            match game {
                Ok(game) => self.write(&game)?,
                Err(cause) => {
                    self.skipped += 1;
                    self.warn(&cause);
                }
            }
            self.turn += 1;
        }
        Ok(())
    }

    pub fn warn(&mut self, cause: &str) {
        self.progress.note(&format!("warning: {cause}"));
    }

    fn write(&mut self, game: &GameRecord) -> Result<()> {
        self.file
            .write_all(&data_file::encode(game))
            .with_context(|| {
                let path = self.path.display();
                format!("cannot write {path}; once that is mended, the same command resumes")
            })?;
        for ply in &game.plies {
            let steps = ply.side_lines.iter().flatten();
            self.labels[0] += usize::from(ply.best.is_some() || ply.value.is_some());
            self.labels[1] += steps.filter(|(_, value)| value.is_some()).count();
        }
        let status = || (self.expected, format!("{} positions", self.labels[0]));
        self.progress.advance(status);
        Ok(())
    }

    /// Returns how many games the file has.
    pub fn close(mut self) -> Result<u64> {
        let ([positions, side_positions], path) = (self.labels, self.path.display());
        self.file
            .sync_data()
            .with_context(|| format!("cannot write {path}"))?;
        let mut summary = format!(
            "{path} has {} games; this run labelled {positions} positions",
            self.progress.done()
        );
        if side_positions > 0 {
            summary += &format!(", and {side_positions} in side lines");
        }
        if self.skipped > 0 {
            summary += &format!(", and skipped {} games", self.skipped);
        }
        self.progress.note(&summary);
        Ok(self.progress.done())
    }
}
