//! Runs the practical tree's jobs on a thread's second search stack.

use alphabeta::{
    Bound, Contempt, Context, Effort, Experience, Host, Iteration, Line, RootJob, SearchStack,
};
use engine_core::{EvaluatorError, EvaluatorSession, Game, Move, Value};

use crate::practical::{Explorer, Job, Oracle, Practice};
use crate::search::Search;
use crate::{Fault, Forecast};

pub(super) struct Practising<'a> {
    pub(super) search: &'a Search,
    pub(super) practice: &'a Practice,
    pub(super) job: Job,
    pub(super) stack: &'a mut SearchStack,
    pub(super) experience: &'a mut Experience,
    pub(super) host: &'a mut dyn Host,
    /// Opened when it is first needed.
    pub(super) session: &'a mut Option<Box<dyn EvaluatorSession>>,
}

impl<'a> Practising<'a> {
    pub(super) fn run(self) {
        let (task, practice, job) = (&self.search.task, self.practice, self.job);
        let report = Explorer::new(&task.config.practical, self, &task.game).run(job);
        practice.contest.lock().record(job, report);
    }

    fn go_to(&mut self, line: &[Move]) -> Context<'a> {
        self.stack.set_line(&self.search.task.game, line);
        Context {
            tablebases: self.practice.tablebases.as_ref(),
            ..self.search.alphabeta_context()
        }
    }

    fn ask_model(&mut self, game: &Game) -> Result<Forecast, EvaluatorError> {
        let session = match self.session {
            Some(session) => session,
            None => self.session.insert(self.practice.model.session()?),
        };
        Forecast::of(&mut **session, game)
    }
}

/// Finds the position's own score, with no contempt.
pub(super) fn score_objectively(
    search: &Search,
    depth: u32,
    (stack, experience): (&mut SearchStack, &mut Experience),
    host: &mut dyn Host,
) -> Option<Value> {
    struct Listener<'a> {
        host: &'a mut dyn Host,
        depth: u32,
        value: Option<Value>,
    }

    impl Host for Listener<'_> {
        fn poll(&mut self, effort: Effort, experience: &mut Experience) -> Option<u64> {
            self.host.poll(effort, experience)
        }

        fn report(&mut self, iteration: &Iteration) -> bool {
            self.value =
                (iteration.finished_depth() == self.depth).then(|| iteration.lines[0].value);
            true
        }
    }

    let context = Context {
        contempt: Contempt::NONE,
        ..search.alphabeta_context()
    };
    let job = RootJob {
        game: &search.task.game,
        moves: &search.task.moves.searched,
        multi_pv: 1,
        thread_index: 0,
        max_depth: depth,
        mate: None,
    };
    let mut listener = Listener {
        host,
        depth,
        value: None,
    };
    stack.search_root(context, experience, &job, &mut listener);
    listener.value
}

impl Oracle for Practising<'_> {
    fn score(&mut self, line: &[Move], played: Move, depth: u32) -> Option<Line> {
        let context = self.go_to(line);
        (self.stack).score(context, self.experience, played, depth, self.host)
    }

    fn check(&mut self, line: &[Move], played: Move, depth: u32, bar: Value) -> Option<Bound> {
        let context = self.go_to(line);
        (self.stack).check(context, self.experience, played, depth, bar, self.host)
    }

    fn forecast(&mut self, game: &Game) -> Option<Forecast> {
        let effort = Effort {
            nodes: self.practice.model.nominal_cost().into(),
            tablebase_hits: 0,
        };
        self.host.poll(effort, self.experience)?;
        let forecast = self.ask_model(game);
        if let Err(error) = &forecast {
            let cause = error.to_string();
            self.search.health.report(Fault::HumanModel { cause });
            self.practice.contest.lock().abandon();
        }
        forecast.ok()
    }
}
