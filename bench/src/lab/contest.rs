//! The `ab` and `match` commands.

use anyhow::{Result, ensure};
use parking_lot::Mutex;

use super::plan::OPEN_ENDED;
use super::session::Ledger;
use super::{Design, Session, SessionArgs, Shard, warnings};
use crate::engine::{BareWord, Spec};
use crate::limit::Limit;
use crate::pool;
use crate::report::with_error;
use crate::stats::{Sequence, SprtArgs, Tally};

const DEFAULT_GAMES: u64 = 100;
const MODES: [&str; 3] = ["hybrid", "mcts", "alphabeta"];

#[derive(clap::Args)]
pub struct Args {
    /// Each is a list such as "name=tight,VetoMargin=30,odds=2". A bare first word is a
    /// SearchMode in ab and a program in match; "default" is Tribune as it ships
    players: Vec<String>,
    #[command(flatten)]
    length: LengthArgs,
    #[command(flatten)]
    session: SessionArgs,
    #[command(flatten)]
    sprt: SprtArgs,
}

#[derive(clap::Args)]
pub struct LengthArgs {
    /// Games for each pairing, an even number; raise it to extend a run
    /// [default: 100, or until the SPRT ends, at most a million]
    #[arg(long, value_name = "N", value_parser = even_count)]
    pub games: Option<u64>,
    /// Play only the Ith of N shares of the games
    #[arg(long, value_name = "I/N", value_parser = Shard::parse)]
    pub shard: Option<Shard>,
}

fn even_count(text: &str) -> Result<u64> {
    let games: u32 = text.parse()?;
    ensure!(
        games > 0 && games.is_multiple_of(2),
        "each opening is played with both colours, so give an even number"
    );
    Ok(games.into())
}

pub fn run_ab(mut args: Args) -> Result<()> {
    if args.players.is_empty() {
        args.players = MODES.map(str::to_owned).into();
    }
    run(&args, BareWord::SearchMode, Limit::DEFAULT_WORK)
}

pub fn run_match(args: Args) -> Result<()> {
    run(&args, BareWord::Command, Limit::DEFAULT_CLOCK)
}

fn run(args: &Args, bare: BareWord, default_limit: Limit) -> Result<()> {
    let specs = args
        .players
        .iter()
        .map(|text| Spec::parse(text, bare))
        .collect::<Result<Vec<_>>>()?;
    ensure!(
        specs.len() >= 2,
        "give two players or more (\"default\" is Tribune as it ships)"
    );
    ensure!(
        specs.len() == 2 || args.sprt.sprt.is_none(),
        "--sprt needs exactly two players"
    );
    let design = match args.sprt.sprt {
        Some(bounds) => Design::Sprt(args.sprt.test(bounds)?),
        None => Design::RoundRobin,
    };
    play(
        &args.session,
        &args.length,
        design,
        &specs,
        args.session.limit.or(default_limit),
    )
}

/// Plays every game of a fixed schedule that its folder lacks.
pub fn play(
    args: &SessionArgs,
    length: &LengthArgs,
    design: Design,
    specs: &[Spec],
    limit: Limit,
) -> Result<()> {
    let players = args.resources.players(specs, limit)?;
    let mut stables = args.resources.stables(&players)?;
    let shard = length.shard.unwrap_or(Shard::WHOLE);
    let sprt = if let Design::Sprt(test) = design {
        Some(test)
    } else {
        None
    };
    ensure!(
        sprt.is_none() || shard == Shard::WHOLE || length.games.is_some(),
        "a shard cannot see the test end: give --games"
    );
    let games = length.games.unwrap_or(if sprt.is_some() {
        OPEN_ENDED
    } else {
        DEFAULT_GAMES
    });

    let session = Session::open(args, design, players, limit, shard, games)?;
    let experiment = &session.experiment;
    let mut cautions = warnings::of_setup(experiment);
    let repeats = session
        .openings
        .period()
        .filter(|&period| period < games / 2);
    cautions.extend(
        repeats.map(|period| format!("the book repeats after {} games a pairing", 2 * period)),
    );
    for caution in cautions {
        session
            .ledger
            .lock()
            .progress
            .note(&format!("warning: {caution}"));
    }

    let total = games * experiment.pairings().len() as u64;
    let test = sprt.map(|test| {
        Mutex::new(RunningTest {
            sequence: Sequence::new(test),
            pairs: 0,
        })
    });
    // A verdict stops only new pairs, so that no game is left without its twin.
    let last_stored = session
        .ledger
        .lock()
        .games
        .iter()
        .next_back()
        .map(|record| record.index);
    let goes_on = |&index: &u64| {
        index % 2 == 1
            || Some(index) <= last_stored
            || test
                .as_ref()
                .is_none_or(|test| !test.lock().catch_up(&session.ledger.lock()))
    };
    let wanted =
        |&index: &u64| shard.holds(index) && session.ledger.lock().games.get(index).is_none();
    let played = pool::run(
        &mut stables,
        (0..total).take_while(goes_on).filter(wanted),
        |stable, index| {
            session.play(stable, index, &experiment.players)?;
            let Ledger {
                games, progress, ..
            } = &mut *session.ledger.lock();
            let done = progress.done() + 1;
            progress.advance(|| {
                let mut tally = Tally::default();
                let encounters = games.encounters(experiment);
                let of_first = encounters
                    .iter()
                    .filter(|encounter| encounter.players[0] == 0);
                of_first.for_each(|encounter| tally.add(encounter.half_points));
                let (estimate, planned) = (tally.estimate(), shard.share_of(total));
                let elo = format!("Elo {}", with_error(estimate.elo, estimate.elo_error, 1));
                let Some(test) = sprt else {
                    return (
                        Some(planned),
                        format!("{elo} for {}", experiment.players[0].name),
                    );
                };
                // At its pace so far, the ratio reaches a threshold after about so many games.
                let (llr, [lower, upper]) = (test.llr(&tally), test.thresholds());
                let expected = ((done as f64 * (lower / llr).max(upper / llr)) as u64).min(planned);
                (
                    (expected < OPEN_ENDED).then_some(expected),
                    format!("{elo}  LLR {llr:.2} ({lower:.2}, {upper:.2})"),
                )
            });
            Ok(())
        },
    );
    drop(stables);
    session.finish(args, played)
}

/// Takes pairs in the order of the schedule, so that the verdict depends neither on which games
/// finish first nor on interruptions.
struct RunningTest {
    sequence: Sequence,
    pairs: u64,
}

impl RunningTest {
    /// Whether the test has ended.
    fn catch_up(&mut self, ledger: &Ledger) -> bool {
        while let Some(half_points) = ledger.games.complete_pair(self.pairs) {
            self.sequence.push(half_points);
            self.pairs += 1;
        }
        self.sequence.verdict.is_some()
    }
}
