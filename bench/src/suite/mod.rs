//! The `suite` command: test positions, puzzles, and the centipawns that chosen moves lose.

mod bookmark;
mod case;
mod puzzles;
mod read;
mod reference;
mod scores;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use engine_core::Variant;
use parking_lot::Mutex;
use serde::Serialize;

use crate::calibration::calibrate;
use crate::engine::{BareWord, Player, ResourceArgs, Spec, Stable, cpu_model};
use crate::input::InputArgs;
use crate::lab::{DEFAULT_HOME, Usage};
use crate::limit::{Limit, LimitArgs};
use crate::progress::Progress;
use crate::report::{self, Block, Document, OutputArgs};
use crate::{files, pool};
use bookmark::Bookmark;
use case::Case;
use reference::Reference;
use scores::{MoveResult, PositionResult, SuiteResult, Total};

const MAX_NAMED_FAULTS: usize = 20;
/// They are all held in memory.
const MAX_POSITIONS: usize = 500_000;

#[derive(clap::Args)]
#[command(mut_arg("tc", |arg| arg.hide(true)))]
pub struct Args {
    /// EPD suites, or Lichess puzzles in CSV
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// A player, written as for ab; "cmd=PROGRAM" is another engine. Repeat it to compare
    #[arg(long, short, default_value = "default")]
    player: Vec<String>,
    /// Use only the first N positions of each file
    #[arg(long, value_name = "N")]
    positions: Option<std::num::NonZeroUsize>,
    /// Read the positions as Chess960
    #[arg(long)]
    chess960: bool,
    /// Also score each move by the centipawns that the reference search says it loses
    #[arg(long)]
    loss: bool,
    /// The player that makes the reference search
    #[arg(
        long,
        value_name = "PLAYER",
        default_value = "alphabeta",
        requires = "loss"
    )]
    reference: String,
    /// Its depth, at most 200
    #[arg(long, value_name = "N", default_value_t = 14, requires = "loss", value_parser = clap::value_parser!(u32).range(1..=200))]
    reference_depth: u32,
    /// Where its results are kept
    #[arg(long, value_name = "FOLDER", default_value = DEFAULT_HOME, requires = "loss")]
    cache: PathBuf,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    limit: LimitArgs,
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Serialize)]
struct Figures<'a> {
    suites: Vec<SuiteResult>,
    usage: Vec<Usage>,
    limit: Limit,
    players: &'a [Player],
    reference: Option<&'a Player>,
    reference_depth: Option<u32>,
    cpu: String,
}

/// A file's result, which is still empty, and its positions.
type Suite = (SuiteResult, Vec<Case>);

struct Examiner {
    players: Vec<Player>,
    limit: Limit,
    timeout: Duration,
    reference: Option<Reference>,
}

pub fn run(args: Args) -> Result<()> {
    let limit = args.limit.or(Limit::DEFAULT_WORK);
    ensure!(
        !matches!(limit, Limit::Clock(_)),
        "a suite has no clock: use --movetime"
    );
    let suites = args
        .files
        .iter()
        .map(|path| load(path, &args))
        .collect::<Result<Vec<_>>>()?;
    let mut examiner = Examiner::new(&args, limit)?;
    args.output.check()?;
    let mut bookmark = examiner.bookmark(&suites, args.chess960)?;
    bookmark.settle_costs(&mut examiner.players, |players| calibrate(players, limit))?;
    let reference = examiner.reference.as_ref();
    let mut stables = args.resources.stables(
        examiner
            .players
            .iter()
            .chain(reference.map(|reference| &reference.player)),
    )?;

    pool::stop_on_ctrl_c()?;
    let bookmark = examiner.examine_all(&mut stables, &suites, bookmark)?;
    drop(stables);

    let mut answers = bookmark.close();
    let mut usage = vec![Usage::default(); examiner.players.len()];
    let mut results = Vec::new();
    for (mut suite, cases) in suites {
        for (case, answers) in cases.iter().zip(&mut answers) {
            let (moves, spent): (_, Vec<_>) = answers.into_iter().unzip();
            usage
                .iter_mut()
                .zip(&spent)
                .for_each(|(sum, part)| *sum += part);
            suite.positions.push(PositionResult {
                id: case.id.clone(),
                fen: case.game.position().fen(),
                max_points: case.max_points(),
                moves,
            });
        }
        let totals = examiner
            .players
            .iter()
            .enumerate()
            .map(|(seat, player)| Total::new(&player.name, seat, &suite.positions));
        suite.totals = totals.collect();
        results.push(suite);
    }

    let figures = Figures {
        suites: results,
        usage,
        limit,
        players: &examiner.players,
        reference: reference.map(|reference| &reference.player),
        reference_depth: reference.map(|reference| reference.depth),
        cpu: cpu_model(),
    };
    args.output.present(&figures, &figures.document())
}

impl Figures<'_> {
    fn document(&self) -> Document {
        let mut document = Document::new("Test positions");
        document.add(Block::Text(format!(
            "{}, {}",
            report::usage::conditions(self.players, self.limit),
            self.cpu
        )));
        if let Some((reference, depth)) = self.reference.zip(self.reference_depth) {
            document.add(Block::Text(format!(
                "Losses are by {} at depth {depth}, with 95% intervals",
                reference.name
            )));
        }
        self.suites
            .iter()
            .for_each(|suite| suite.add_to(&mut document));
        report::usage::add(&mut document, self.players, &self.usage);
        let files = self
            .suites
            .iter()
            .map(|suite| [suite.file.clone(), suite.sha256.clone()]);
        document.add(report::usage::provenance(
            files,
            self.players.iter().chain(self.reference),
        ));
        document
    }
}

fn load(path: &Path, args: &Args) -> Result<Suite> {
    let variant = if args.chess960 {
        Variant::Chess960
    } else {
        Variant::Standard
    };
    let file = path.display().to_string();
    let (mut cases, mut skipped) = (Vec::new(), 0);
    let mut records = read::cases(args.input.open(path)?, variant);
    while cases.len() < args.positions.map_or(usize::MAX, usize::from)
        && let Some(record) = records.next()
    {
        match record.with_context(|| format!("cannot read {file}"))? {
            Ok(mut case) => {
                for flaw in std::mem::take(&mut case.flaws) {
                    eprintln!("warning: {file}, {flaw}");
                }
                cases.push(case);
                ensure!(
                    cases.len() <= MAX_POSITIONS,
                    "{file} is past the limit of {MAX_POSITIONS} positions in a suite: use --positions"
                );
            }
            Err(error) if skipped < MAX_NAMED_FAULTS => {
                eprintln!("warning: skipped a position: {file}, {error}");
                skipped += 1;
            }
            Err(_) => skipped += 1,
        }
    }
    ensure!(
        !cases.is_empty(),
        "{file} has no EPD record, and no puzzle under the columns FEN and Moves"
    );
    ensure!(
        args.loss || cases.iter().any(Case::has_goal),
        "{file} gives no solutions: score its moves with --loss"
    );
    let sha256 = files::sha256_of(path)?;
    Ok((
        SuiteResult {
            file,
            sha256,
            skipped,
            totals: Vec::new(),
            positions: Vec::new(),
        },
        cases,
    ))
}

impl Examiner {
    fn new(args: &Args, limit: Limit) -> Result<Self> {
        let spec = |text: &String| Spec::parse(text, BareWord::SearchMode);
        let players = args.resources.players(
            &args.player.iter().map(spec).collect::<Result<Vec<_>>>()?,
            limit,
        )?;
        let timeout = args.resources.timeout();
        let reference = args.loss.then(|| {
            // Its own resources, so that one cache serves whatever the players are given.
            let player = Player::new(
                &spec(&args.reference)?,
                &[("Threads", "1".to_owned()), ("Hash", "16".to_owned())],
            )?;
            Reference::open(player, args.reference_depth, timeout, &args.cache)
        });
        let reference = reference.transpose()?;
        Ok(Self {
            players,
            limit,
            timeout,
            reference,
        })
    }

    fn bookmark(&self, suites: &[Suite], chess960: bool) -> Result<Bookmark> {
        let files = suites
            .iter()
            .map(|(suite, cases)| (&suite.sha256, cases.len()));
        let reference = self.reference.as_ref();
        Bookmark::open(&(
            files.collect::<Vec<_>>(),
            chess960,
            &self.players,
            self.limit,
            reference.map(|reference| (&reference.player, reference.depth)),
        ))
    }

    /// Has every player answer each position that the bookmark lacks.
    fn examine_all(
        &self,
        stables: &mut [Stable],
        suites: &[Suite],
        bookmark: Bookmark,
    ) -> Result<Bookmark> {
        let all = suites
            .iter()
            .flat_map(|(suite, cases)| cases.iter().map(move |case| (suite, case)));
        let (total, done) = (all.clone().count() as u64, bookmark.done());
        let wanted: Vec<_> = all
            .enumerate()
            .filter(|(number, _)| !bookmark.has(*number))
            .collect();
        let mut progress = Progress::new("positions", done as u64);
        if done > 0 {
            progress.note(&format!("Resuming after {done} positions"));
        }
        let ledger = Mutex::new((bookmark, progress));
        let ended = pool::run(
            stables,
            wanted.into_iter(),
            |stable, (number, (suite, case))| {
                let answers = self.players.iter().enumerate().map(|(seat, player)| {
                    self.answer(stable, seat, case).with_context(|| {
                        format!("at {} of {}: {}", case.id, suite.file, player.name)
                    })
                });
                let answers = answers.collect::<Result<_>>()?;
                let (bookmark, progress) = &mut *ledger.lock();
                bookmark.add(number, answers);
                progress.advance(|| (Some(total), suite.file.clone()));
                Ok(())
            },
        );
        let (bookmark, _) = ledger.into_inner();
        ended.map_err(|error| bookmark.keep_after(error))?;
        Ok(bookmark)
    }

    fn answer(&self, stable: &mut Stable, seat: usize, case: &Case) -> Result<(MoveResult, Usage)> {
        let player = &self.players[seat];
        let limit = player.limit(self.limit);
        let allowed = self.timeout
            + if let Limit::Movetime(time) = limit {
                Duration::from_millis(time)
            } else {
                Duration::ZERO
            };
        let (attempt, usage) = stable.awake(|stable| {
            let engine = stable.ready(seat, player, case.game.variant())?;
            let (mut usage, before) = (Usage::default(), engine.cpu_seconds());
            let attempt = case.attempt(|game| {
                engine
                    .search(game, &player.go(limit), allowed)
                    .inspect(|answer| usage.add_search(answer))
            })?;
            usage.cpu_seconds = engine
                .cpu_seconds()
                .zip(before)
                .map_or(0.0, |(after, before)| after - before);
            Ok((attempt, usage))
        })?;

        let played = attempt.first.played;
        let loss = self
            .reference
            .as_ref()
            .map(|reference| reference.loss(stable, self.players.len(), &case.game, played));
        let result = MoveResult {
            played: played.to_uci(case.game.variant()),
            solved: attempt.solved,
            points: attempt.points,
            loss: loss.transpose().context("the reference search failed")?,
        };
        Ok((result, usage))
    }
}
