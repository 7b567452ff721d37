//! The games to learn from, streamed through a shuffle buffer.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use nets::train::Learner;
use nets::train::data_file::{Entry, Index};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::Recipe;
use crate::{files, pool};

/// The games from which the size of an epoch is estimated.
const SAMPLED_GAMES: usize = 256;

/// A game, by its file's number and its place there.
type GameId = (usize, Entry);

/// The files, of which only an index is held in memory.
pub struct Data {
    files: Vec<(PathBuf, File)>,
    training: Vec<GameId>,
    held_out: Vec<GameId>,
}

/// Random numbers for one purpose, which nothing that came before can disturb.
fn rng(recipe: &Recipe, purpose: [u64; 3]) -> ChaCha8Rng {
    let words = [recipe.seed, purpose[0], purpose[1], purpose[2]].map(u64::to_le_bytes);
    let mut seed = [0; 32];
    seed.copy_from_slice(words.as_flattened());
    ChaCha8Rng::from_seed(seed)
}

const ORDER: u64 = 1;
const WINDOW: u64 = 2;
const HELD_OUT: u64 = 3;

impl Data {
    /// Games are held out by their checksums, so a game stays on its side whatever is added.
    pub fn open(paths: &[PathBuf], held_out_percent: f64) -> Result<Self> {
        let (mut files, mut games) = (Vec::new(), Vec::new());
        for path in paths {
            let mut file = files::open(path)?;
            let index =
                Index::of(&mut file).with_context(|| format!("cannot read {}", path.display()))?;
            if index.end < file.metadata()?.len() {
                eprintln!(
                    "warning: the last record of {} is cut short, and left out",
                    path.display()
                );
            }
            games.extend(index.entries.into_iter().map(|entry| (files.len(), entry)));
            files.push((path.clone(), file));
        }
        let checksums = games.iter().map(|(_, entry)| u64::from(entry.checksum));
        let one_game = checksums
            .min()
            .filter(|_| games.len() > 1 && held_out_percent > 0.0);
        let share = (held_out_percent / 100.0 * f64::from(u32::MAX)) as u64;
        let bar = share.max(one_game.map_or(0, |lowest| lowest + 1));
        let (held_out, training) = games
            .iter()
            .partition(|(_, entry)| u64::from(entry.checksum) < bar);
        Ok(Self {
            files,
            training,
            held_out,
        })
    }

    /// Training games, and held-out games.
    pub fn counts(&self) -> [usize; 2] {
        [self.training.len(), self.held_out.len()]
    }

    /// A name that changes if the games or their order do.
    pub fn fingerprint(&self) -> Result<String> {
        let checksums = self.training.iter().chain(&self.held_out);
        files::fingerprint(
            &checksums
                .map(|(_, entry)| entry.checksum)
                .collect::<Vec<_>>(),
        )
    }

    /// Shuffles the examples of as many of `games` as fill the buffer, and returns how many that is.
    fn fill<L: Learner>(
        &self,
        games: &[GameId],
        recipe: &Recipe,
        mut rng: ChaCha8Rng,
        examples: &mut Vec<L::Example>,
    ) -> Result<usize> {
        examples.clear();
        let mut read = 0;
        while examples.len() < recipe.buffer.max(recipe.batch)
            && let Some(&(number, entry)) = games.get(read)
        {
            pool::check_interrupt()?;
            let (path, file) = &self.files[number];
            let game = entry
                .read(&mut &*file)
                .with_context(|| format!("cannot read {}", path.display()))?;
            L::examples(&game, recipe.result_weight, &mut rng, examples);
            read += 1;
        }
        examples.shuffle(&mut rng);
        Ok(read)
    }

    fn order(&self, recipe: &Recipe, epoch: u64) -> Vec<GameId> {
        let mut order = self.training.clone();
        order.shuffle(&mut rng(recipe, [ORDER, epoch, 0]));
        order
    }

    /// About how many examples an epoch has.
    pub fn epoch_size<L: Learner>(&self, recipe: &Recipe) -> Result<f64> {
        let (order, mut examples) = (self.order(recipe, 0), Vec::new());
        let sample = &order[..order.len().min(SAMPLED_GAMES)];
        let read = self.fill::<L>(sample, recipe, rng(recipe, [WINDOW, 0, 0]), &mut examples)?;
        Ok(examples.len() as f64 * order.len() as f64 / read.max(1) as f64)
    }

    /// Up to `limit` examples from the held-out games.
    pub fn held_out<L: Learner>(&self, recipe: &Recipe, limit: usize) -> Result<Vec<L::Example>> {
        let (mut games, mut examples) = (self.held_out.clone(), Vec::new());
        games.sort_by_key(|(_, entry)| entry.checksum);
        self.fill::<L>(&games, recipe, rng(recipe, [HELD_OUT, 0, 0]), &mut examples)?;
        examples.truncate(limit);
        examples.shrink_to_fit();
        Ok(examples)
    }
}

/// A place in the stream, from which the same batches follow again.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Cursor {
    pub epoch: u64,
    /// The first game in the buffer, in the epoch's order.
    first_game: usize,
    /// Examples of the buffer that have been used.
    used: usize,
}

pub struct Stream<'a, L: Learner> {
    data: &'a Data,
    recipe: &'a Recipe,
    pub cursor: Cursor,
    buffer: Vec<L::Example>,
    /// The games in the buffer, once it has been filled for the cursor.
    games: Option<usize>,
}

impl<'a, L: Learner> Stream<'a, L> {
    pub fn new(data: &'a Data, recipe: &'a Recipe, cursor: Cursor) -> Self {
        Self {
            data,
            recipe,
            cursor,
            buffer: Vec::new(),
            games: None,
        }
    }

    fn refill(&mut self) -> Result<usize> {
        let Cursor {
            epoch, first_game, ..
        } = self.cursor;
        let order = self.data.order(self.recipe, epoch);
        let games = order.get(first_game..).unwrap_or_default();
        let rng = rng(self.recipe, [WINDOW, epoch, first_game as u64]);
        let read = self
            .data
            .fill::<L>(games, self.recipe, rng, &mut self.buffer)?;
        ensure!(
            first_game > 0 || !self.buffer.is_empty(),
            "the data has nothing that this net can learn from"
        );
        Ok(*self.games.insert(read))
    }

    /// What is left of a buffer after its last whole batch waits for another epoch. A batch is
    /// short only if all the data is.
    pub fn next_batch(&mut self) -> Result<&[L::Example]> {
        loop {
            let games = self.games.map_or_else(|| self.refill(), Ok)?;
            let Cursor {
                epoch,
                first_game,
                used,
            } = self.cursor;
            let size = match first_game {
                0 => self.recipe.batch.min(self.buffer.len()),
                _ => self.recipe.batch,
            };
            if size <= self.buffer.len().saturating_sub(used) {
                self.cursor.used += size;
                return Ok(&self.buffer[used..used + size]);
            }
            let next = first_game.saturating_add(games);
            let ends_epoch = next >= self.data.training.len();
            self.games = None;
            self.cursor = Cursor {
                epoch: epoch.saturating_add(ends_epoch.into()),
                first_game: if ends_epoch { 0 } else { next },
                used: 0,
            };
        }
    }
}
