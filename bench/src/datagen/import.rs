//! A user's games: the moves played are the policy target, and `[%eval]` comments the values.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use engine_core::formats::pgn::{self, PgnGame};
use engine_core::value::{self, Value};
use nets::train::record::{GAME_PLIES, GameRecord};
use parking_lot::Mutex;
use rayon::prelude::*;
use serde::Serialize;

use super::output::Output;
use super::{Destination, result_of};
use crate::{files, pool};

#[derive(clap::Args, Serialize)]
#[serde(tag = "source", rename = "pgn")]
pub struct Args {
    /// The games
    #[serde(skip)]
    file: PathBuf,
    #[command(flatten)]
    #[serde(flatten)]
    destination: Destination,
}

pub fn run(args: &Args) -> Result<()> {
    let (destination, name) = (&args.destination, args.file.display());
    let mut recipe = serde_json::to_value(args)?;
    recipe["file"] = files::sha256_of(&args.file)?.into();
    let output = Output::open(&destination.out, &recipe)?;
    let mut wanted = destination.shard.deal(output.next_number()).peekable();
    let lines = destination.input.unshown(files::open(&args.file)?);
    let numbered = (0..).zip(pgn::games(lines));
    let jobs = numbered.filter(|(number, raw)| raw.is_err() || wanted.next_if_eq(number).is_some());

    let output = Mutex::new(output);
    let jobs = jobs.enumerate().par_bridge().map(|(turn, (number, raw))| {
        pool::check_interrupt()?;
        let raw = raw.with_context(|| format!("cannot read {name}"))?;
        let record = match raw
            .parse(destination.variant())
            .and_then(PgnGame::with_moves)
        {
            Ok(game) => {
                for flaw in &game.flaws {
                    output.lock().warn(&format!("{name}: {flaw}"));
                }
                Ok(record(number, &game))
            }
            Err(error) => Err(format!("{name}: {error}")),
        };
        output.lock().add(turn, record)
    });
    let imported: Result<()> = destination.pool()?.install(|| jobs.collect());
    let games = output.into_inner().close()?;
    imported?;
    ensure!(games > 0, "{name} has no game that can be used");
    Ok(())
}

/// The main line up to its first null move.
fn record(number: u64, source: &PgnGame) -> GameRecord {
    let game = source.played();
    let mut record = GameRecord::unlabelled(number, &game);
    record.plies.truncate(GAME_PLIES);
    record.result = source.result.or(result_of(&game));
    // A comment follows the move that led to the position that it scores.
    let line = &source.main_line;
    let comments = [&line.comments].into_iter();
    let comments = comments.chain(line.plies.iter().map(|ply| &ply.comments));
    for ((ply, comments), position) in record.plies.iter_mut().zip(comments).zip(game.positions()) {
        let for_white = comments.iter().find_map(|comment| evaluation(comment));
        ply.best = Some(ply.played);
        ply.value = for_white.map(|value| position.turn().fold_wb(value, -value) as i16);
    }
    record
}

/// Reads `[%eval -0.35]`, `[%eval 1.2,18]` or `[%eval #-3]`, which are from White's view.
fn evaluation(comment: &str) -> Option<Value> {
    let (_, rest) = comment.split_once("[%eval")?;
    let text = rest.split([']', ',']).next()?.trim();
    let Some(moves) = text.strip_prefix('#') else {
        let pawns = text.parse::<f64>().ok().filter(|pawns| pawns.is_finite())?;
        return Some(value::from_centipawns((100.0 * pawns).round() as i32));
    };
    let plies = 2 * moves.parse::<i32>().ok()?.unsigned_abs().min(100) as usize;
    Some(match moves.starts_with('-') {
        true => value::mated_in(plies),
        false => value::mate_in(plies),
    })
}

#[cfg(test)]
mod tests {
    use engine_core::Variant;

    use super::*;

    #[test]
    fn a_comment_scores_the_position_after_its_move_for_the_side_to_move() {
        let text = "1. e4 {[%clk 0:01:00] [%eval 0.30,20]} e5 {[%eval\n-1.5]} 2. Nf3 {[%eval #-2]} \
                    Nc6 {[%eval nan]} 3. Bb5 0-1";
        let raw = pgn::games(text.as_bytes()).next().unwrap().unwrap();
        let record = record(0, &raw.parse(Variant::Standard).unwrap());
        let values: Vec<_> = record.plies.iter().map(|ply| ply.value).collect();
        let mate = value::mate_in(4) as i16;
        assert_eq!(values, [None, Some(-90), Some(-450), Some(mate), None]);
        assert_eq!(record.outcome(engine_core::Color::Black), Some(1.0));
    }
}
