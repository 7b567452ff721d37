//! One thread's work in a search.
//!
//! The thread runs a root search, whose hook lends slices of time to playouts and to checks. The
//! checks have a search stack of their own, so nothing is aborted to switch roles. They use the root
//! search's histories, so that they score a position as it does.

use std::time::Duration;

use alphabeta::{Advice, Effort, Experience, Host, Iteration, RootJob, SearchStack};
use engine_core::{EvaluatorSession, Position};

use super::Equipment;
use super::adviser::Adviser;
use super::playouts::Playouts;
use super::practising::{Practising, score_objectively};
use super::shares::Ledger;
use crate::SearchMode;
use crate::practical::{Contest, Job};
use crate::search::{MIN_ROOT_DEPTH, Phase, Role, Search};
use crate::vetoes::{Check, Checked};

/// The pause of a thread that has only playouts to run and finds every one taken.
const IDLE_PAUSE: Duration = Duration::from_micros(50);
/// The tree's turn ends after this many runs, or with a large share it would starve the checks.
const RUNS_PER_TURN: usize = 8;
/// More than there are root moves, so it only matters if verdicts cannot be stored.
const MAX_SETTLING_CHECKS: usize = 256;

pub(super) struct SearchThread {
    index: usize,
    root: Option<alphabeta::Worker>,
    checker: Option<SearchStack>,
    playouts: Option<Playouts>,
}

impl SearchThread {
    pub(super) fn new(index: usize, equipment: &Equipment) -> Self {
        let Equipment {
            mode,
            threads,
            evaluators,
            load,
        } = equipment;
        let evaluator = || evaluators.static_evaluator.fork();
        // The one beyond the count feeds the device.
        let mode = if index < *threads {
            mode
        } else {
            &SearchMode::Mcts
        };
        Self {
            index,
            root: (*mode != SearchMode::Mcts).then(|| alphabeta::Worker::new(evaluator())),
            checker: (*mode == SearchMode::Hybrid).then(|| SearchStack::new(evaluator())),
            playouts: (*mode != SearchMode::AlphaBeta)
                .then(|| Playouts::new(evaluators.policy.clone(), load.clone())),
        }
    }

    pub(super) fn forget(&mut self) {
        self.root.iter_mut().for_each(alphabeta::Worker::clear);
        self.checker.iter_mut().for_each(SearchStack::clear);
    }

    pub(super) fn run(&mut self, search: &Search) {
        self.playouts.iter_mut().for_each(Playouts::begin);
        let lender = Lender {
            search,
            ledger: Ledger::new(search, self.index),
            playouts: self.playouts.as_mut(),
        };
        let mut host = RootHost {
            lender,
            checker: self.checker.as_mut(),
            thread: self.index,
            depth: (search.task.earlier_result()).map_or(0, |(root, _)| root.finished_depth()),
            has_new_depth: false,
            adviser: Adviser::default(),
            people: None,
        };
        let Some(root) = &mut self.root else {
            return host.run_tree_alone();
        };
        let job = RootJob {
            game: &search.task.game,
            moves: &search.task.moves.searched,
            multi_pv: search.task.config.multi_pv,
            thread_index: self.index,
            max_depth: search.ending.max_depth,
            mate: search.task.limits.mate,
        };
        root.search_root(search.alphabeta_context(), &job, &mut host);
        if self.index == 0 {
            host.conclude(root.experience());
        }
    }
}

/// What both search stacks need in order to lend time to the tree.
struct Lender<'a> {
    search: &'a Search,
    ledger: Ledger<'a>,
    playouts: Option<&'a mut Playouts>,
}

impl Lender<'_> {
    fn account(&mut self, role: Role, effort: Effort) {
        self.search.spending.count_nodes(effort);
        self.ledger.charge(role, effort.nodes);
    }

    fn is_running(&self) -> bool {
        self.search.check_limits() == Phase::Running
    }

    fn may_search(&self) -> bool {
        self.is_running() && !self.search.spending.nodes_are_spent()
    }

    /// Runs one batch. False if there was nothing to do.
    fn step_tree(&mut self) -> bool {
        let has_grown = self
            .playouts
            .as_mut()
            .is_some_and(|playouts| playouts.step(self.search, &mut self.ledger));
        if has_grown {
            self.search.show_growth();
        }
        has_grown
    }

    fn lend_to_tree(&mut self) {
        for _ in 0..RUNS_PER_TURN {
            if !self.ledger.owes(Role::Tree) || !self.is_running() {
                break;
            }
            if !self.step_tree() {
                self.ledger.forfeit(Role::Tree);
            }
        }
        self.end_tree_turn();
    }

    fn end_tree_turn(&mut self) {
        if let Some(playouts) = &mut self.playouts {
            playouts.end_turn(self.search, &mut self.ledger);
        }
    }
}

struct RootHost<'a> {
    lender: Lender<'a>,
    checker: Option<&'a mut SearchStack>,
    thread: usize,
    /// The last depth that this thread finished.
    depth: u32,
    has_new_depth: bool,
    adviser: Adviser,
    /// This thread's use of the model of people.
    people: Option<Box<dyn EvaluatorSession>>,
}

impl Host for RootHost<'_> {
    fn poll(&mut self, effort: Effort, experience: &mut Experience) -> Option<u64> {
        self.lender.account(Role::Root, effort);
        let is_main = self.thread == 0;
        if !is_main || self.depth >= MIN_ROOT_DEPTH {
            self.lend(experience);
            if is_main && std::mem::take(&mut self.has_new_depth) {
                self.renew_practical_score(experience);
            }
            if is_main && self.lender.search.is_closing() {
                self.answer_guard(Phase::Running, experience);
            }
        }
        // Whatever the limits, one depth is finished, so that there is a move and a score.
        (self.lender.may_search() || is_main && self.depth == 0)
            .then(|| self.lender.search.spending.node_grant())
    }

    fn report(&mut self, iteration: &Iteration) -> bool {
        if iteration.complete {
            (self.depth, self.has_new_depth) = (iteration.depth, true);
            self.lender.ledger.follow_trust();
            self.adviser.renew(self.lender.search);
        }
        self.lender.search.publish(self.thread, iteration);
        self.lender.may_search() || self.depth == 0
    }

    fn earlier_result(&self) -> Option<&Iteration> {
        Some(self.lender.search.task.earlier_result()?.0)
    }

    fn advised_plies(&self) -> usize {
        self.adviser.plies
    }

    fn advice(&self, position: &Position) -> Option<&Advice> {
        self.adviser.advice(position)
    }

    fn mate_is_ruled_out(&mut self) {
        if self.depth >= MIN_ROOT_DEPTH {
            self.lender.search.ending.give_up_mate();
        }
    }
}

impl RootHost<'_> {
    fn lend(&mut self, experience: &mut Experience) {
        while self.lender.may_search() {
            self.lender.lend_to_tree();
            if !self.lender.ledger.owes(Role::Checks) {
                if self.lender.ledger.owes(Role::Tree) {
                    continue;
                }
                return;
            }
            if self.practise(Contest::take_job, Phase::Running, experience) {
                continue;
            }
            match self.lender.search.desk.take_job() {
                Some(job) => self.run_checks(job, Phase::Running, experience),
                None => {
                    self.lender.ledger.charge(Role::Checks, 0);
                    self.lender.ledger.forfeit(Role::Checks);
                }
            }
        }
    }

    /// Or the next depth would leave practical play's move with too old a score to be played.
    fn renew_practical_score(&mut self, experience: &mut Experience) {
        let question = |contest: &mut Contest| contest.coming_question();
        for _ in 0..MAX_SETTLING_CHECKS {
            let is_due = self.depth < self.lender.search.ending.max_depth;
            if !(is_due
                && self.lender.may_search()
                && self.practise(question, Phase::Running, experience))
            {
                break;
            }
        }
    }

    /// Runs a job of the practical tree, until the search is past `last_phase`. False if there is none.
    fn practise(
        &mut self,
        choose: fn(&mut Contest) -> Option<Job>,
        last_phase: Phase,
        experience: &mut Experience,
    ) -> bool {
        let search = self.lender.search;
        let Some((practice, stack)) = search.practice.as_ref().zip(self.checker.as_deref_mut())
        else {
            return false;
        };
        let mut host = CheckHost {
            lender: &mut self.lender,
            last_phase,
            nodes: 0,
        };
        let is_running = last_phase == Phase::Running;
        if let Some(depth) = is_running
            .then(|| practice.contest.lock().take_objective_job())
            .flatten()
        {
            let value = score_objectively(search, depth, (stack, experience), &mut host);
            practice.contest.lock().record_objective(value);
            return true;
        }
        let Some(job) = choose(&mut practice.contest.lock()) else {
            return false;
        };
        let practising = Practising {
            search,
            practice,
            job,
            stack,
            experience,
            host: &mut host,
            session: &mut self.people,
        };
        practising.run();
        true
    }

    /// The checks are stopped once the search is past `last_phase`.
    fn run_checks(&mut self, job: Vec<Check>, last_phase: Phase, experience: &mut Experience) {
        let search = self.lender.search;
        let Some(checker) = &mut self.checker else {
            return;
        };
        let mut at_node = None;
        let results = job.into_iter().map(|check| {
            if at_node.replace(check.node) != Some(check.node) {
                checker.set_line(&search.task.game, &check.line);
            }
            let mut host = CheckHost {
                lender: &mut self.lender,
                last_phase,
                nodes: 0,
            };
            let bound = checker.check(
                search.alphabeta_context(),
                experience,
                check.played,
                check.depth.into(),
                check.bar,
                &mut host,
            );
            Checked {
                check,
                bound,
                nodes: host.nodes,
            }
        });
        search.desk.hand_in(results.collect());
        // At least one node, so that the account moves even if every check came from the table.
        self.lender.ledger.charge(Role::Checks, 1);
    }

    /// The main thread's work after its root search: any playouts still due, then the guard's checks.
    fn conclude(&mut self, experience: &mut Experience) {
        let search = self.lender.search;
        // A depth that the caller asked for is a limit. These are only where alpha-beta stops.
        let has_run_out = self.depth == alphabeta::MAX_DEPTH
            || search.task.config.depth_cap.is_some()
            || search.spending.nodes_are_spent();
        while has_run_out && search.spending.awaits_playouts() && self.lender.is_running() {
            self.step_tree_or_pause();
            self.lend(experience);
        }
        while self.lender.may_search()
            && self.practise(Contest::take_last_job, Phase::Running, experience)
        {}
        search.ending.advance_to(Phase::Settling);
        self.answer_guard(Phase::Settling, experience);
        search.ending.advance_to(Phase::Halted);
    }

    /// Makes the checks that the guard still needs, for as long as the search is in `phase`.
    fn answer_guard(&mut self, phase: Phase, experience: &mut Experience) {
        let search = self.lender.search;
        for _ in 0..MAX_SETTLING_CHECKS {
            let is_due = self.checker.is_some()
                && search.check_limits() == phase
                && !search.spending.nodes_are_spent();
            if is_due && self.practise(|contest| contest.open_question(), phase, experience) {
                continue;
            }
            let Some(check) = is_due.then(|| search.desk.last_guard_check()).flatten() else {
                break;
            };
            self.run_checks(vec![check], phase, experience);
        }
    }

    fn run_tree_alone(&mut self) {
        let search = self.lender.search;
        if self.thread == 0 {
            // Whatever the limits, the root is evaluated, so that there is a move and a score.
            self.lender.step_tree();
        }
        while self.lender.is_running() && !search.spending.tree_is_done() {
            self.step_tree_or_pause();
            if search.task.has_feeder() {
                self.lender.end_tree_turn();
            }
        }
    }

    fn step_tree_or_pause(&mut self) {
        if !self.lender.step_tree() {
            std::thread::sleep(IDLE_PAUSE);
            self.lender.ledger.skip();
        }
    }
}

struct CheckHost<'h, 'a> {
    lender: &'h mut Lender<'a>,
    last_phase: Phase,
    nodes: u64,
}

impl Host for CheckHost<'_, '_> {
    fn poll(&mut self, effort: Effort, _: &mut Experience) -> Option<u64> {
        let search = self.lender.search;
        self.nodes += effort.nodes;
        if effort.nodes > 0 {
            self.lender.account(Role::Checks, effort);
            self.lender.lend_to_tree();
        }
        (search.check_limits() <= self.last_phase && !search.spending.nodes_are_spent())
            .then(|| search.spending.node_grant())
    }
}
