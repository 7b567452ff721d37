//! Tests of whole searches, on a small evaluator of their own.

mod advice;
mod checks;
mod mates;
mod root;
mod tablebases;

use engine_core::{
    Color, Evaluation, Game, Move, Position, Role, Square, StaticEvaluator, Value, exchange_value,
};

use crate::{
    Advice, Bound, Context, Effort, Host, Iteration, Line, Params, RootJob, Table, Worker,
};

const KIWIPETE: &str = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1";

/// Material and centralisation. It also checks that the search keeps its line in step.
#[derive(Default)]
struct Centralist {
    line: Vec<Position>,
}

impl StaticEvaluator for Centralist {
    fn fork(&self) -> Box<dyn StaticEvaluator> {
        Box::new(Self::default())
    }

    fn score(&mut self, position: &Position) -> Evaluation {
        assert!(!position.is_check());
        assert_eq!(self.line.last(), Some(position));
        let worth = |square: Square| {
            let off_centre = |line: u32| (2 * line as i32 - 7).abs();
            let role = position.role_at(square).unwrap_or(Role::King);
            exchange_value(role) * 3 / 4
                - 2 * (off_centre(square.file().to_u32()) + off_centre(square.rank().to_u32()))
        };
        let side = |color: Color| position.by_color(color).into_iter().map(worth).sum::<i32>();
        Evaluation::from_centipawns(side(position.turn()) - side(!position.turn()))
    }

    fn reset(&mut self, root: &Position) {
        self.line = vec![*root];
    }

    fn push(&mut self, before: &Position, played: Move, after: &Position) {
        assert_eq!(self.line.last(), Some(before));
        assert!(played == Move::NULL || before.is_legal(played));
        self.line.push(*after);
    }

    fn pop(&mut self) {
        self.line.pop();
    }
}

/// Grants so many nodes, and keeps what it is told.
struct Recorder {
    limit: u64,
    spent: Effort,
    reports: Vec<Iteration>,
}

impl Recorder {
    fn new(limit: u64) -> Self {
        Self {
            limit,
            spent: Effort::default(),
            reports: Vec::new(),
        }
    }

    fn best(&self) -> &Line {
        &self.reports.last().unwrap().lines[0]
    }
}

impl Host for Recorder {
    fn poll(&mut self, effort: Effort, _: &mut crate::Experience) -> Option<u64> {
        self.spent.nodes += effort.nodes;
        self.spent.tablebase_hits += effort.tablebase_hits;
        (self.spent.nodes < self.limit).then(|| (self.limit - self.spent.nodes).min(1000))
    }

    fn report(&mut self, iteration: &Iteration) -> bool {
        self.reports.push(iteration.clone());
        true
    }
}

struct Engine {
    table: Table,
    params: Params,
    tablebases: Option<engine_core::tablebase::Tablebases>,
    worker: Worker,
}

impl Engine {
    fn new() -> Self {
        Self {
            table: Table::new(1 << 20).unwrap(),
            params: Params::default(),
            tablebases: None,
            worker: Worker::new(Box::new(Centralist::default())),
        }
    }

    fn parts(&mut self) -> (Context<'_>, &mut Worker) {
        let context = Context {
            table: &self.table,
            params: &self.params,
            tablebases: self.tablebases.as_ref(),
            contempt: crate::Contempt::NONE,
        };
        (context, &mut self.worker)
    }

    fn run(&mut self, job: &RootJob, nodes: u64) -> Recorder {
        let mut host = Recorder::new(nodes);
        self.table.new_search();
        let (context, worker) = self.parts();
        worker.search_root(context, job, &mut host);
        host
    }

    fn search(&mut self, game: &Game, depth: u32) -> Recorder {
        self.run(&job(game, &game.position().move_list(), depth), u64::MAX)
    }

    fn check(&mut self, played: Move, depth: u32, bar: Value) -> Option<Bound> {
        let (context, worker) = self.parts();
        worker.check(context, played, depth, bar, &mut Recorder::new(u64::MAX))
    }
}

fn job<'a>(game: &'a Game, moves: &'a [Move], max_depth: u32) -> RootJob<'a> {
    RootJob {
        game,
        moves,
        multi_pv: 1,
        thread_index: 0,
        max_depth,
        mate: None,
    }
}

fn game(fen: &str) -> Game {
    Game::from_fen(fen).unwrap()
}

fn after(moves: &str) -> Game {
    let mut game = Game::new();
    game.play_uci(moves).unwrap();
    game
}

fn uci(game: &Game, text: &str) -> Move {
    game.position().parse_uci(text).unwrap()
}

/// The game at the end of a line, which must be legal.
fn play_out(game: &Game, line: &[Move]) -> Game {
    let mut game = game.clone();
    line.iter().for_each(|&played| game.play(played).unwrap());
    game
}

fn data_folder() -> std::path::PathBuf {
    std::env::var_os("TRIBUNE_DATA")
        .expect("TRIBUNE_DATA is not set")
        .into()
}
