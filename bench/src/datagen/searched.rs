//! Games that alpha-beta plays.

use alphabeta::{Contempt, Context, Effort, Host, Iteration, Params, RootJob, Table, Worker};
use anyhow::{Context as _, Result};
use clap::value_parser;
use engine_core::{Game, Move, StaticEvaluator, Value};
use serde::Serialize;

use super::Games;
use super::labelled::{Chooser, Labelling};
use crate::pool;

const TABLE_BYTES: usize = 4 << 20;

#[derive(clap::Args, Serialize)]
#[serde(tag = "source", rename = "alphabeta")]
pub struct Args {
    #[command(flatten)]
    #[serde(flatten)]
    games: Games,
    /// Plies to search for each move, at most 64
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u32).range(1..=64))]
    depth: u32,
    #[command(flatten)]
    #[serde(flatten)]
    labelling: Labelling,
}

pub fn run(args: &Args) -> Result<()> {
    let (teacher, hash) = args.labelling.teacher.load()?;
    args.games.play(args, hash, || {
        let searcher = FixedDepth::new(&*teacher, args.depth)?;
        Ok(args.labelling.player(searcher, &*teacher))
    })
}

/// Alpha-beta, to a fixed depth.
struct FixedDepth {
    depth: u32,
    worker: Worker,
    table: Table,
    params: Params,
}

impl FixedDepth {
    fn new(teacher: &dyn StaticEvaluator, depth: u32) -> Result<Self> {
        Ok(Self {
            depth,
            worker: Worker::new(teacher.fork()),
            table: Table::new(TABLE_BYTES)?,
            params: Params::default(),
        })
    }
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

impl Chooser for FixedDepth {
    fn new_game(&mut self) {
        self.table.clear();
        self.worker.clear();
    }

    fn choose(&mut self, game: &Game, moves: &[Move]) -> Result<(Move, Value)> {
        let context = Context {
            table: &self.table,
            params: &self.params,
            tablebases: None,
            contempt: Contempt::NONE,
        };
        let job = RootJob {
            game,
            moves,
            multi_pv: 1,
            thread_index: 0,
            max_depth: self.depth,
            mate: None,
        };
        let mut report = LastReport::default();
        self.table.new_search();
        self.worker.search_root(context, &job, &mut report);
        report.0.context("the search found no move")
    }
}
