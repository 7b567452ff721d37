//! `datagen`: training data from the games of a search or a policy, or from a PGN file.

mod hybrid_games;
mod import;
mod labelled;
mod labels;
mod output;
mod people;
mod rollouts;
mod searched;
mod self_play;
mod teacher;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::value_parser;
use engine_core::formats::Book;
use engine_core::formats::pgn::GameResult;
use engine_core::openings::{Recipe, starting_position};
use engine_core::{Ending, Game, Score, Variant};
use nets::train::record::GameRecord;
use parking_lot::Mutex;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::Serialize;

use crate::input::InputArgs;
use crate::lab::Shard;
use crate::{files, pool};
use output::Output;

/// A game that goes on longer is cut short.
const LONGEST_GAME: usize = 400;
/// The share of won games that go on all the same, so that the nets see mates.
const PLAYED_OUT: f64 = 0.125;

#[derive(clap::Subcommand)]
pub enum Source {
    /// Games played and labelled by alpha-beta
    Alphabeta(searched::Args),
    /// The same, with the hybrid's moves and scores
    Hybrid(hybrid_games::Args),
    /// Games of a policy with no search, with the teacher's static scores, for an NNUE
    Rollouts(rollouts::Args),
    /// Games of the tree search against itself, as in AlphaZero
    SelfPlay(self_play::Args),
    /// Games of nets that predict people, with all their predictions
    People(people::Args),
    /// The games of a PGN file, with their [%eval] comments
    Pgn(import::Args),
}

pub fn run(source: Source) -> Result<()> {
    match source {
        Source::Alphabeta(args) => searched::run(&args),
        Source::Hybrid(args) => hybrid_games::run(&args),
        Source::Rollouts(args) => rollouts::run(&args),
        Source::SelfPlay(args) => self_play::run(&args),
        Source::People(args) => people::run(&args),
        Source::Pgn(args) => import::run(&args),
    }
}

/// Where the records go. The fields that are serialised must match for a run to be resumed.
#[derive(clap::Args, Serialize)]
struct Destination {
    /// The file to write; the same command resumes it
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    out: PathBuf,
    /// Make only the Ith of every N games; give each shard its own file
    #[arg(long, value_name = "I/N", value_parser = Shard::parse, default_value = "1/1")]
    shard: Shard,
    /// Chess960: random starting positions, or how to read a book or PGN file
    #[arg(long)]
    chess960: bool,
    #[command(flatten)]
    #[serde(skip)]
    input: InputArgs,
    /// At most 1024 [default: every core]
    #[arg(long, value_name = "T", value_parser = value_parser!(u16).range(1..=1024))]
    #[serde(skip)]
    threads: Option<u16>,
}

impl Destination {
    fn variant(&self) -> Variant {
        match self.chess960 {
            true => Variant::Chess960,
            false => Variant::Standard,
        }
    }

    fn pool(&self) -> Result<ThreadPool> {
        let threads = pool::threads_or_cores(self.threads);
        Ok(ThreadPoolBuilder::new().num_threads(threads).build()?)
    }
}

/// Which games to play.
#[derive(clap::Args, Serialize)]
struct Games {
    #[command(flatten)]
    #[serde(flatten)]
    destination: Destination,
    /// Games in all shards together; a greater number extends the file
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[serde(skip)]
    games: u64,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Openings to start from, in EPD or PGN
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    book: Option<PathBuf>,
    /// Each game starts with about half this many to this many random plies, at most 100
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u32).range(..=100))]
    random_plies: u32,
}

/// Plays a game on from its opening. The result may depend on nothing that came before.
trait Player: Send {
    fn play(&mut self, game: Game, record: &mut GameRecord, rng: &mut ChaCha8Rng) -> Result<()>;
}

fn result_of(game: &Game) -> Option<GameResult> {
    game.ending().map(|ending| match ending {
        Ending::Checkmate => GameResult::Win(!game.position().turn()),
        _ => GameResult::Draw,
    })
}

impl Games {
    fn read_book(&self, path: &Path) -> Result<Book> {
        let (input, variant) = (&self.destination.input, self.destination.variant());
        let book = input.book(path, files::open(path)?, variant)?;
        ensure!(!book.is_empty(), "{} has no usable opening", path.display());
        Ok(book)
    }

    fn opening(&self, book: Option<&Book>, rng: &mut ChaCha8Rng) -> std::io::Result<Game> {
        let start = |random: u64| match book {
            Some(book) => book.opening(random),
            None => Ok(starting_position(self.destination.variant(), random)),
        };
        let recipe = Recipe {
            plies: rng.random_range(self.random_plies / 2..=self.random_plies),
            imbalance: 0..=0,
            leader: None,
        };
        let any_will_do = |_: &Game, _| Ok(Score::Centipawns(0));
        let wandered = match self.random_plies {
            0 => None,
            _ => recipe.generate(rng.random(), 0, start, any_will_do)?,
        };
        wandered.map_or_else(|| start(rng.random()), Ok)
    }

    /// Plays the games that the file lacks. `recipe` is all else that decides them.
    fn play<P: Player>(
        &self,
        recipe: &impl Serialize,
        net_hash: String,
        new_player: impl Fn() -> Result<P> + Sync,
    ) -> Result<()> {
        let book = self.book.as_deref().map(|path| self.read_book(path));
        let book = book.transpose()?;
        let threads = self.destination.pool()?;

        let mut recipe = serde_json::to_value(recipe)?;
        recipe["net"] = net_hash.into();
        recipe["book"] = self
            .book
            .as_deref()
            .map(files::sha256_of)
            .transpose()?
            .into();
        let numbers = |first| {
            let dealt = self.destination.shard.deal(first);
            dealt.take_while(|&number| number < self.games)
        };
        let mut output = Output::open(&self.destination.out, &recipe)?;
        let first = output.next_number();
        output.expect(numbers(first).count() as u64);
        let output = Mutex::new(output);
        let play = |player: &mut Option<P>, (turn, number)| {
            let player = match player {
                Some(player) => player,
                None => player.insert(new_player()?),
            };
            let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
            rng.set_stream(number);
            let game = self.opening(book.as_ref(), &mut rng)?;
            let mut record = GameRecord::unlabelled(number, &game);
            pool::check_interrupt()?;
            player.play(game, &mut record, &mut rng)?;
            output.lock().add(turn, Ok(record))
        };
        let jobs = numbers(first).enumerate().par_bridge();
        let played = threads.install(|| jobs.try_for_each_init(|| None, play));
        output.into_inner().close().and(played)
    }
}
