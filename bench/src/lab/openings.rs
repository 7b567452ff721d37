//! The opening of each round: from a book in seeded order, or generated.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use engine_core::formats::Book;
use engine_core::openings::{Recipe, starting_position};
use engine_core::{Color, Game, Variant};
use hybrid::{SearchMode, Searcher};
use parking_lot::Mutex;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::input::InputArgs;
use crate::{engine, files};

/// Generated openings are kept while their round may still be in play.
const REMEMBERED_ROUNDS: usize = 256;

#[derive(clap::Args)]
#[command(next_help_heading = "Openings")]
pub struct OpeningArgs {
    /// Openings in EPD or PGN [default: generated, with White about a pawn ahead]
    #[arg(long, value_name = "FILE")]
    book: Option<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
    /// Play Chess960
    #[arg(long)]
    chess960: bool,
    /// Chooses the openings; confirm a result with another
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpeningPlan {
    /// The file's name, or `None` for generated openings.
    pub book: Option<String>,
    /// Of the book, or of the binary that generates them.
    pub sha256: String,
    pub chess960: bool,
    pub seed: u64,
}

pub struct Openings {
    pub plan: OpeningPlan,
    source: Source,
}

enum Source {
    Book { book: Book, order: Vec<u32> },
    Generated(Box<Mutex<(Searcher, BTreeMap<u64, Game>)>>),
}

impl OpeningPlan {
    pub fn variant(&self) -> Variant {
        if self.chess960 {
            Variant::Chess960
        } else {
            Variant::Standard
        }
    }
}

impl Openings {
    pub fn new(args: &OpeningArgs) -> Result<Self> {
        let mut plan = OpeningPlan {
            book: None,
            sha256: engine::own_hash()?,
            chess960: args.chess960,
            seed: args.seed,
        };
        let source = match &args.book {
            Some(path) => read_book(path, &args.input, &mut plan)
                .with_context(|| format!("cannot use the book {}", path.display()))?,
            None => {
                let judge = Searcher::builder()
                    .mode(SearchMode::AlphaBeta)
                    .threads(1)
                    .hash_mib(1)
                    .build()?;
                Source::Generated(Box::new(Mutex::new((judge, BTreeMap::new()))))
            }
        };
        Ok(Self { plan, source })
    }

    /// After how many rounds the openings repeat.
    pub fn period(&self) -> Option<u64> {
        match &self.source {
            Source::Book { order, .. } => Some(order.len() as u64),
            Source::Generated(_) => None,
        }
    }

    pub fn of_round(&self, round: u64) -> Result<Game> {
        let opening = match &self.source {
            Source::Book { book, order } => {
                Some(book.opening(order[(round % order.len() as u64) as usize].into())?)
            }
            Source::Generated(state) => {
                let (judge, remembered) = &mut *state.lock();
                if let Some(game) = remembered.get(&round) {
                    return Ok(game.clone());
                }
                let start = |random| Ok(starting_position(self.plan.variant(), random));
                // With White always ahead, the rating model takes the imbalance for the first move's.
                let recipe = Recipe {
                    leader: Some(Color::White),
                    ..Recipe::default()
                };
                let game = recipe.generate(self.plan.seed, round, start, |game, limits| {
                    judge.new_game();
                    judge.search(game, limits).map(|outcome| outcome.score)
                })?;
                if remembered.len() == REMEMBERED_ROUNDS {
                    remembered.pop_first();
                }
                remembered.extend(game.clone().map(|game| (round, game)));
                game
            }
        };
        opening.with_context(|| format!("found no opening for round {}", round + 1))
    }
}

fn read_book(path: &Path, input: &InputArgs, plan: &mut OpeningPlan) -> Result<Source> {
    let mut source = Hashed(files::open(path)?, Sha256::new());
    let book = input.book(path, &mut source, plan.variant())?;
    let (usable, skipped) = (book.len(), book.skipped);
    ensure!(
        usable > 0 && usable >= skipped,
        "it has {usable} usable openings and {skipped} others"
    );
    plan.book = path
        .file_name()
        .map(|name| name.to_string_lossy().into_owned());
    plan.sha256 = format!("{:x}", source.1.finalize());
    // Mended openings come last, so that the order of the sound ones depends on nothing else.
    let mut order: Vec<u32> = (0..usable as u32).collect();
    let (sound, mended) = order.split_at_mut(usable - book.mended);
    let mut rng = ChaCha8Rng::seed_from_u64(plan.seed);
    sound.shuffle(&mut rng);
    mended.shuffle(&mut rng);
    Ok(Source::Book { book, order })
}

/// Hashes what is read through it, since a book may come from a pipe.
struct Hashed<R>(R, Sha256);

impl<R: Read> Read for Hashed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.update(&buffer[..count]);
        Ok(count)
    }
}
