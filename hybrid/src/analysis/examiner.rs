//! Exact scores and refutations. A check gives only a bound, and has no line behind it.

use std::cmp::Reverse;
use std::thread;
use std::time::{Duration, Instant};

use alphabeta::{Bound, Contempt, Context, Effort, Host, Iteration, Line, RootJob, Table, Worker};
use engine_core::{Game, Limits, Move, Value};

use super::finding::{Finding, Subject};
use crate::{Error, Searcher, StopHandle};

const POLL_NODES: u64 = 1000;
const SPARE_TABLE_MIB: usize = 8;

/// The limits left to the search, which name the moves that it may choose, and the time kept back
/// from it: one of so many `parts`.
pub(super) fn search_limits(
    game: &Game,
    limits: &Limits,
    parts: u32,
) -> (Limits, Option<Duration>) {
    let kept = limits.movetime.map(|time| time / parts);
    let mut limits = limits.clone();
    limits.movetime = limits.movetime.zip(kept).map(|(time, kept)| time - kept);
    // Naming the moves keeps an opening book from answering in place of the search.
    let mut legal = game.position().move_list().to_vec();
    if legal.iter().any(|own| limits.search_moves.contains(own)) {
        legal.retain(|own| limits.search_moves.contains(own));
    }
    limits.search_moves = legal;
    (limits, kept)
}

/// What one examination may spend.
#[derive(Clone, Copy)]
pub(super) struct Budget<'a> {
    nodes: u64,
    deadline: Option<Instant>,
    stop: &'a StopHandle,
}

impl<'a> Budget<'a> {
    /// Each examination that is given this budget has the nodes to itself, but they share the time.
    pub(super) fn new(nodes: u64, time: Option<Duration>, stop: &'a StopHandle) -> Self {
        let deadline = time.and_then(|time| Instant::now().checked_add(time));
        Self {
            nodes,
            deadline,
            stop,
        }
    }

    /// The same with only a part of the time that is left, for an examination that others follow.
    pub(super) fn part(self, parts: u32) -> Self {
        self.with_time(|left| left / parts)
    }

    /// The same with all but such a part.
    pub(super) fn all_but(self, parts: u32) -> Self {
        self.with_time(|left| left - left / parts)
    }

    pub(super) fn with_nodes(self, nodes: u64) -> Self {
        Self { nodes, ..self }
    }

    /// The same with no limit of time.
    pub(super) fn untimed(self) -> Self {
        Self::new(self.nodes, None, self.stop)
    }

    fn with_time(self, share: impl Fn(Duration) -> Duration) -> Self {
        let left = self
            .deadline
            .map(|deadline| deadline.saturating_duration_since(Instant::now()));
        Self::new(self.nodes, left.map(share), self.stop)
    }
}

struct Meter<'a> {
    left: Budget<'a>,
    finished: Option<Iteration>,
}

impl Host for Meter<'_> {
    fn poll(&mut self, effort: Effort, _: &mut alphabeta::Experience) -> Option<u64> {
        let Budget {
            nodes,
            deadline,
            stop,
        } = &mut self.left;
        *nodes = nodes.saturating_sub(effort.nodes);
        let is_late = deadline.is_some_and(|deadline| Instant::now() >= deadline);
        (*nodes > 0 && !is_late && !stop.is_stopped()).then_some(POLL_NODES)
    }

    fn report(&mut self, iteration: &Iteration) -> bool {
        if iteration.complete {
            self.finished = Some(iteration.clone());
        }
        true
    }
}

/// What examinations keep from one position to the next. It is set up when first needed.
#[derive(Default)]
pub(super) struct Tools {
    worker: Option<Worker>,
    /// For `mcts` mode, which has no hash table.
    spare_table: Option<Table>,
}

/// Runs alpha-beta between a searcher's searches, on its hash table.
pub(super) struct Examiner<'a> {
    pub(super) searcher: &'a Searcher,
    pub(super) tools: &'a mut Tools,
}

impl<'a> Examiner<'a> {
    pub(super) fn subject<'g>(&self, game: &'g Game) -> Subject<'g>
    where
        'a: 'g,
    {
        let tables = self.searcher.tablebases.as_ref();
        Subject { game, tables }
    }

    /// The best `count` of `moves`, best first, at the last depth up to `depth` that the budget paid
    /// for.
    pub(super) fn best_lines(
        &mut self,
        game: &Game,
        moves: &[Move],
        count: usize,
        depth: u32,
        budget: Budget<'_>,
    ) -> Result<Vec<Finding>, Error> {
        if moves.is_empty() {
            return Ok(Vec::new());
        }
        let job = RootJob {
            game,
            moves,
            multi_pv: count,
            thread_index: 0,
            max_depth: depth,
            mate: None,
        };
        let mut meter = Meter {
            left: budget,
            finished: None,
        };
        let finished = self.run(|worker, context| {
            worker.search_root(context, &job, &mut meter);
            meter.finished
        })?;
        let Some(Iteration { lines, depth, .. }) = finished else {
            return Ok(Vec::new());
        };
        let finding = |line: &Line| self.subject(game).finding(line.value, depth, &line.moves);
        let mut found: Vec<Finding> = lines.iter().map(finding).collect();
        found.sort_by_key(|found| Reverse(found.merit()));
        Ok(found)
    }

    /// One move's exact line.
    pub(super) fn line(
        &mut self,
        game: &Game,
        played: Move,
        depth: u32,
        budget: Budget<'_>,
    ) -> Result<Option<Finding>, Error> {
        Ok(self.best_lines(game, &[played], 1, depth, budget)?.pop())
    }

    /// Whether a move scores at least `bar`, unless the budget runs out first.
    pub(super) fn check(
        &mut self,
        game: &Game,
        played: Move,
        bar: Value,
        depth: u32,
        budget: Budget<'_>,
    ) -> Result<Option<bool>, Error> {
        let mut meter = Meter {
            left: budget,
            finished: None,
        };
        let bound = self.run(|worker, context| {
            worker.set_line(game, &[]);
            worker.check(context, played, depth, bar, &mut meter)
        })?;
        Ok(bound.map(|bound| matches!(bound, Bound::AtLeast(_))))
    }

    /// Gives `None` if the evaluator panics, as the search before it will have reported.
    fn run<T: Send>(
        &mut self,
        work: impl FnOnce(&mut Worker, Context<'_>) -> Option<T> + Send,
    ) -> Result<Option<T>, Error> {
        let (searcher, tools) = (self.searcher, &mut *self.tools);
        let config = searcher.settings.config();
        if !config.uses_alphabeta() && tools.spare_table.is_none() {
            let table = Table::new(SPARE_TABLE_MIB << 20);
            tools.spare_table = Some(table.map_err(|_| Error::Memory {
                mib: SPARE_TABLE_MIB,
            })?);
        }
        let context = Context {
            table: tools.spare_table.as_ref().unwrap_or(&searcher.memory.table),
            params: &config.alphabeta,
            tablebases: searcher.tablebases.as_ref(),
            contempt: Contempt::NONE,
        };
        let (evaluator, slot) = (&searcher.evaluators.static_evaluator, &mut tools.worker);
        let examine = || {
            let mut worker = slot.take().unwrap_or_else(|| Worker::new(evaluator.fork()));
            let found = work(&mut worker, context);
            *slot = Some(worker);
            found
        };
        thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(crate::memory::STACK_BYTES);
            let thread = builder
                .spawn_scoped(scope, examine)
                .map_err(|cause| Error::Thread { cause })?;
            Ok(thread.join().ok().flatten())
        })
    }
}
