//! The deeper search that says what a move loses, and its cache.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use engine_core::{Game, Move};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::engine::{Player, Stable, centipawns};
use crate::files::{self, Journal};

const CACHE_VERSION: u32 = 1;
/// Scores are cut off here, so that one missed mate does not outweigh a thousand moves.
const MAX_SCORE: i32 = 1000;

/// One search: of a position, or of one move in it.
#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    fen: String,
    only: Option<String>,
    best: String,
    centipawns: i32,
}

pub struct Reference {
    pub player: Player,
    pub depth: u32,
    timeout: Duration,
    known: Mutex<HashMap<(String, Option<String>), Entry>>,
    journal: Mutex<Journal>,
}

impl Reference {
    /// The cache's name follows from the engine's hashes and settings, so it is never stale.
    pub fn open(player: Player, depth: u32, timeout: Duration, folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        let name = files::fingerprint(&(
            player.command.get(1..),
            &player.settings,
            &player.hashes,
            depth,
        ))?;
        let path = folder.join(format!("reference-v{CACHE_VERSION}-{name}.jsonl"));
        let journal = Mutex::new(Journal::open(&path)?);
        let mut known = HashMap::new();
        files::read_journal(&path, |_, line| {
            // A damaged entry is simply searched again.
            known.extend(
                serde_json::from_slice(line)
                    .map(|entry: Entry| ((entry.fen.clone(), entry.only.clone()), entry)),
            );
        })?;
        Ok(Self {
            player,
            depth,
            timeout,
            known: Mutex::new(known),
            journal,
        })
    }

    /// The centipawns by which a move falls short of the reference's own.
    pub fn loss(&self, stable: &mut Stable, seat: usize, game: &Game, played: Move) -> Result<i32> {
        // History is left out, so that the FEN says all.
        let game = Game::starting_at(*game.position(), game.variant());
        let played = played.to_uci(game.variant());
        let own = self.search(stable, seat, &game, None)?;
        if own.best == played {
            return Ok(0);
        }
        let forced = self.search(stable, seat, &game, Some(played))?;
        let [best, chosen] =
            [own, forced].map(|entry| entry.centipawns.clamp(-MAX_SCORE, MAX_SCORE));
        Ok((best - chosen).max(0))
    }

    fn search(
        &self,
        stable: &mut Stable,
        seat: usize,
        game: &Game,
        only: Option<String>,
    ) -> Result<Entry> {
        let key = (game.position().fen(), only);
        if let Some(entry) = self.known.lock().get(&key) {
            return Ok(entry.clone());
        }
        let restriction = key
            .1
            .as_ref()
            .map_or(String::new(), |only| format!(" searchmoves {only}"));
        let go = format!("depth {}{restriction}", self.depth);
        let answer = stable.awake(|stable| {
            let engine = stable.ready(seat, &self.player, game.variant())?;
            engine.search(game, &go, self.timeout)
        })?;
        let best = answer.played.to_uci(game.variant());
        ensure!(
            key.1.as_ref().is_none_or(|only| *only == best),
            "it ignores searchmoves"
        );
        let centipawns = centipawns(answer.info.score.context("it gave no score")?);
        let entry = Entry {
            fen: key.0.clone(),
            only: key.1.clone(),
            best,
            centipawns,
        };
        self.journal.lock().append(&entry)?;
        self.known.lock().insert(key, entry.clone());
        Ok(entry)
    }
}
