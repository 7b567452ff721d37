//! `tribune prepare`: an opening repertoire against people, as PGN.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{ValueEnum, value_parser};
use hybrid::analysis::Preparation;
use hybrid::{Color, Limits, Settings, StopHandle};
use indicatif::ProgressBar;

use crate::wording::{counted, note};
use crate::{analyse, output};

/// Unless it is told how many positions to search, each gets about this long.
const POSITION_MILLISECONDS: u64 = 200;
const DEFAULT_POSITIONS: std::ops::RangeInclusive<u64> = 20..=300;

#[derive(Clone, Copy, ValueEnum)]
enum Side {
    White,
    Black,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Preparation")]
pub struct Args {
    /// The opening: moves from the start, a FEN, or a FEN and moves; the start if there is none
    #[arg(value_name = "MOVES", help_heading = "Arguments")]
    opening: Vec<String>,
    /// The side that you play
    #[arg(long, ignore_case = true)]
    side: Side,
    /// Milliseconds for the whole repertoire
    #[arg(long, value_name = "MS", default_value_t = 20_000, value_parser = value_parser!(u64).range(1..))]
    movetime: u64,
    /// Searches each position to this depth, however long that takes
    #[arg(long, value_name = "PLIES", conflicts_with = "movetime", value_parser = value_parser!(u32).range(1..))]
    depth: Option<u32>,
    /// The most positions to find a move in, at most 1000 [default: five a second, from 20 to 300]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=1000))]
    positions: Option<u64>,
}

pub fn run(args: &Args, mut settings: Settings) -> Result<()> {
    let game = analyse::opening(&args.opening, &settings)?;
    ensure!(
        game.ending().is_none(),
        "the game is over, so there is nothing to prepare"
    );
    let by_time = args.movetime / POSITION_MILLISECONDS;
    let positions = (args.positions)
        .unwrap_or(by_time.clamp(*DEFAULT_POSITIONS.start(), *DEFAULT_POSITIONS.end()));
    let timed = || Limits::movetime(Duration::from_millis(args.movetime));
    let side = Color::from_white(matches!(args.side, Side::White));
    let mut preparation = Preparation::new(
        side,
        settings.opponent_rating(),
        args.depth.map_or_else(timed, Limits::depth),
    );
    preparation.positions = positions as usize;
    if settings.is_set("PracticalMargin") {
        preparation.margin = settings.practical_margin();
        settings.set("PracticalMargin", "0")?;
    }

    let (mut searcher, notes) = analyse::searcher(settings)?;
    notes.iter().for_each(note);
    let stop = StopHandle::new();
    let on_interrupt = stop.clone();
    ctrlc::set_handler(move || on_interrupt.stop())?;
    let bar = ProgressBar::new(positions);
    let repertoire = searcher.prepare_with(&game, &preparation, &stop, |_| bar.inc(1))?;
    bar.finish_and_clear();

    if let Some(cause) = &repertoire.degraded {
        note(format_args!("warning: {cause}"));
    }
    if stop.is_stopped() {
        note("interrupted; this is what had been found");
    }
    output::result(repertoire.to_pgn().trim_end()).context("cannot write the result")?;
    let ours = repertoire.steps.iter().filter(|step| step.share.is_none());
    let traps = repertoire.steps.iter().filter(|step| step.is_trap());
    note(format_args!(
        "{} for you, and {}",
        counted(ours.count() as u64, "move", "moves"),
        counted(traps.count() as u64, "trap", "traps"),
    ));
    Ok(())
}
