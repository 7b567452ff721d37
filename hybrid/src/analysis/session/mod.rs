//! Analysis that lasts: what a searcher has learnt goes into a file, and a later run goes on from it.

mod file;
mod fingerprint;
#[cfg(test)]
mod fuzz;
mod lineage;
mod record;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use engine_core::Game;
use serde::{Deserialize, Serialize};

use self::file::{Contents, SessionFile};
use self::fingerprint::Fingerprint;
use self::lineage::Lineage;
use self::record::Record;
use super::finding::{Finding, Subject};
use crate::memory::Memory;
use crate::search::Earlier;
use crate::{Error, Outcome, SearchMode, Searcher};

/// A save is due when the run has gone on by half since the last, but within these bounds.
const SHORTEST_INTERVAL: Duration = Duration::from_secs(5);
const LONGEST_INTERVAL: Duration = Duration::from_secs(300);

/// Why a file cannot be gone on from, or saved to.
type Cause = Box<dyn std::error::Error + Send + Sync>;

/// What became of [`Request::session`](super::Request::session).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SessionState {
    /// The seconds of all earlier runs, on any of its positions.
    pub earlier_seconds: f64,
    /// The depth that they had reached in this position, if they analysed it.
    pub earlier_depth: Option<u32>,
    /// Why the last save failed, if it did. The file then holds the save before.
    pub unsaved: Option<String>,
}

/// One run's use of a session file.
pub(super) struct Session {
    file: SessionFile,
    memory: Arc<Memory>,
    mode: SearchMode,
    /// With no tree and no table, which are in the searcher's memory.
    contents: Contents,
    /// The moves of its lineage that come before the game in hand.
    earlier_plies: usize,
    /// That of the position in hand, which is not among the contents' records.
    record: Record,
    state: SessionState,
    start: Instant,
    next_save: Duration,
}

impl Session {
    /// Loads the file into the searcher, if there is one.
    pub(super) fn open(path: &Path, searcher: &mut Searcher, game: &Game) -> Result<Self, Error> {
        Self::take_up(path, searcher, game).map_err(|cause| Error::Session {
            path: path.to_owned(),
            cause,
        })
    }

    fn take_up(path: &Path, searcher: &mut Searcher, game: &Game) -> Result<Self, Cause> {
        let (file, saved) = SessionFile::open(path)?;
        let mode = searcher.settings.mode();
        let mut contents = Contents {
            mode: mode.to_string(),
            nets: Fingerprint::of(searcher)?,
            lineage: Lineage::new(game, game.moves().len()),
            ..Contents::default()
        };
        let (mut record, mut earlier_plies) = (Record::new(game), 0);
        if let Some(mut saved) = saved {
            if saved.mode != contents.mode {
                return Err(format!("it was made with SearchMode {}", saved.mode).into());
            }
            saved.nets.ensure_same(&contents.nets)?;
            let link = saved.lineage.link(game, saved.tree.top_ply)?;
            if let Some(place) = saved.records.iter().position(|own| own.is_of(game)) {
                record = saved.records.remove(place).resolved(game)?;
            }
            if let Some(last) = saved.records.iter().find(|own| own.is_of(&link.last)) {
                record.inherit(&last.clone().resolved(&link.last)?, &link.last);
            }
            searcher.new_game();
            searcher.has_searched = true;
            let memory = &searcher.memory;
            if let Some((top, line)) = &link.tree {
                let restored = memory.tree.write().restore(top, &saved.tree, line);
                restored.map_err(|_| file::DAMAGED)?;
            }
            let is_same_position = link.last.position().key() == game.position().key();
            memory.table.restore(&saved.table, is_same_position);
            (contents.lineage, earlier_plies) = (link.lineage, link.earlier_plies);
            (contents.seconds, contents.records) = (saved.seconds, saved.records);
        }
        Ok(Self {
            state: SessionState {
                earlier_seconds: contents.seconds,
                earlier_depth: Some(record.depth).filter(|&depth| depth > 0),
                unsaved: None,
            },
            file,
            memory: searcher.memory.clone(),
            mode,
            contents,
            earlier_plies,
            record,
            start: Instant::now(),
            next_save: SHORTEST_INTERVAL,
        })
    }

    /// Where the search is to go on from.
    pub(super) fn earlier(&self) -> Earlier {
        Earlier {
            root: self.record.root_search.clone(),
            depth: self.record.depth,
        }
    }

    /// What earlier runs' examinations found.
    pub(super) fn findings(&self, subject: Subject<'_>) -> Vec<Finding> {
        self.record.findings(subject)
    }

    /// Takes in the state of the search, and saves if that is due.
    pub(super) fn follow(&mut self, state: &Outcome, is_of_every_move: bool) {
        if is_of_every_move {
            self.record.follow(state);
        }
        if self.start.elapsed() >= self.next_save {
            self.save();
        }
    }

    /// Saves for the last time.
    pub(super) fn close(mut self, findings: &[Finding]) -> SessionState {
        // Beside a tree alone they would hide the tree's own opinion.
        if self.mode != SearchMode::Mcts {
            self.record.keep(findings);
        }
        self.save();
        self.state
    }

    fn save(&mut self) {
        let mut contents = self.contents.clone();
        contents.seconds += self.start.elapsed().as_secs_f64();
        contents.records.push(self.record.clone());
        contents.table = self.memory.table.stored();
        if self.mode != SearchMode::AlphaBeta {
            contents.tree = self.memory.tree.read().stored();
            contents.tree.top_ply += self.earlier_plies;
        }
        self.state.unsaved = self
            .file
            .save(&contents)
            .err()
            .map(|cause| cause.to_string());
        let elapsed = self.start.elapsed();
        self.next_save = elapsed + (elapsed / 2).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
    }
}
