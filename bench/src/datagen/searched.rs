//! Games that alpha-beta plays and labels.

use std::path::Path;

use alphabeta::{Context, Effort, Host, Iteration, Params, RootJob, Table, Worker};
use anyhow::{Context as _, Result};
use clap::value_parser;
use engine_core::formats::pgn::GameResult;
use engine_core::value::{UNITS_PER_CENTIPAWN, Value};
use engine_core::{Game, Move, StaticEvaluator};
use hybrid::catalogue::Slot;
use nets::train::record::{GameRecord, MoveLabels, Ply};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::labels::Labeller;
use super::{Games, LONGEST_GAME, Player, result_of};
use crate::{files, nnue_eval, pool};

const TABLE_BYTES: usize = 4 << 20;
/// A game is won once the score has been this high for so many plies.
const WINNING: Value = 1000 * UNITS_PER_CENTIPAWN;
const WINNING_PLIES: u32 = 4;
/// The share of games that go on all the same, so that the nets see mates.
const PLAYED_OUT: f64 = 0.125;
/// A game is drawn once it is this level, so many plies after the last capture or pawn move.
const LEVEL: Value = 30 * UNITS_PER_CENTIPAWN;
const STALLED_PLIES: u32 = 30;

#[derive(clap::Args, Serialize)]
#[serde(tag = "source", rename = "alphabeta")]
pub struct Args {
    #[command(flatten)]
    #[serde(flatten)]
    games: Games,
    /// The teacher: an NNUE, a name from `tribune nets list`, or `classical` [default: the embedded NNUE]
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    eval_file: Option<String>,
    /// Plies to search for each move, at most 64
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u32).range(1..=64))]
    depth: u32,
    /// Leave out the quiescence value of every legal move, which only policies learn from
    #[arg(long)]
    no_move_values: bool,
    /// Lines of 12 random plies from each position, with static values, which only an NNUE learns from; at most 255
    #[arg(long, value_name = "N", default_value_t = 2)]
    side_lines: u8,
    /// Have the side that leads play random moves, so that shallow games reach varied, close endings;
    /// results are then not recorded
    #[arg(long)]
    keep_close: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let (teacher, hash): (Box<dyn StaticEvaluator>, _) = match args.eval_file.as_deref() {
        None => (
            nets::embedded::nnue()?.evaluator(),
            files::sha256(nets::embedded::NNUE)?,
        ),
        Some(name @ "classical") => (Box::new(nets::classical::Classical), name.to_owned()),
        Some(path) => {
            let path = files::net(Slot::Eval, Path::new(path))?;
            (
                nnue_eval::load(&path)?.evaluator(),
                files::sha256_of(&path)?,
            )
        }
    };
    args.games.play(args, hash, || {
        Ok(Searcher {
            args,
            worker: Worker::new(teacher.fork()),
            labeller: Labeller(teacher.fork()),
            table: Table::new(TABLE_BYTES)?,
            params: Params::default(),
        })
    })
}

struct Searcher<'a> {
    args: &'a Args,
    worker: Worker,
    labeller: Labeller,
    table: Table,
    params: Params,
}

#[derive(Default)]
struct LastReport(Option<(Move, Value)>);

impl Host for LastReport {
    fn poll(&mut self, _: Effort, _: &mut alphabeta::Experience) -> Option<u64> {
        pool::check_interrupt().ok().map(|()| 1 << 16)
    }

    fn report(&mut self, iteration: &Iteration) -> bool {
        self.0 = iteration
            .lines
            .first()
            .map(|line| (line.moves[0], line.value));
        true
    }
}

/// How likely the side to move is to play at random under `--keep-close`.
fn lapse_chance(value: Value) -> f64 {
    let lead = f64::from(value / UNITS_PER_CENTIPAWN);
    ((lead - 100.0) / 800.0).clamp(0.01, 0.5)
}

impl Searcher<'_> {
    fn search(&mut self, game: &Game, moves: &[Move]) -> Result<(Move, Value)> {
        let context = Context {
            table: &self.table,
            params: &self.params,
            tablebases: None,
        };
        let job = RootJob {
            game,
            moves,
            multi_pv: 1,
            thread_index: 0,
            max_depth: self.args.depth,
            mate: None,
        };
        let mut report = LastReport::default();
        self.table.new_search();
        self.worker.search_root(context, &job, &mut report);
        pool::check_interrupt()?;
        report.0.context("the search found no move")
    }
}

impl Player for Searcher<'_> {
    fn play(
        &mut self,
        mut game: Game,
        record: &mut GameRecord,
        rng: &mut ChaCha8Rng,
    ) -> Result<()> {
        self.table.clear();
        self.worker.clear();
        let is_played_out = rng.random_bool(PLAYED_OUT);
        let (mut won_plies, mut result) = (0, result_of(&game));
        while result.is_none() && game.moves().len() < LONGEST_GAME {
            let (position, moves) = (*game.position(), game.position().move_list());
            let (best, value) = self.search(&game, &moves)?;
            let lapses =
                self.args.keep_close && !is_played_out && rng.random_bool(lapse_chance(value));
            let played = moves
                .choose(rng)
                .filter(|_| lapses)
                .map_or(best, |lapse| *lapse);
            let side_lines =
                (0..self.args.side_lines).map(|_| self.labeller.side_line(&position, rng));
            let side_lines = side_lines.collect();
            record.plies.push(Ply {
                played,
                value: Some(value as i16),
                best: Some(best),
                moves: match self.args.no_move_values {
                    true => MoveLabels::None,
                    false => MoveLabels::Values(self.labeller.move_values(&position)),
                },
                side_lines,
            });
            game.play(played)?;

            won_plies = if value.abs() >= WINNING {
                won_plies + 1
            } else {
                0
            };
            let is_stalled = position.halfmoves() >= STALLED_PLIES
                && (value.abs() <= LEVEL || self.args.keep_close);
            let leader = position.turn() ^ (value < 0);
            result = result_of(&game)
                .or(is_stalled.then_some(GameResult::Draw))
                .or((won_plies >= WINNING_PLIES && !is_played_out)
                    .then_some(GameResult::Win(leader)));
        }
        record.result = result.filter(|_| !self.args.keep_close);
        Ok(())
    }
}
