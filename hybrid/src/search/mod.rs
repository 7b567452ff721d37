//! One search's life: the parts that its threads share, and what passes between them.

mod budgets;
mod desk;
mod ending;
mod filter;
mod health;
mod opinions;
mod report;
mod roots;
mod shared_tree;
mod spending;
mod supervisor;
mod task;

use std::sync::Arc;

use alphabeta::Iteration;
use engine_core::tablebase::{self, Tablebases};
use engine_core::{PolicyValueEvaluator, Score};
use mcts::Tree;
use parking_lot::Mutex;

pub(crate) use self::budgets::Budgets;
use self::desk::Desk;
use self::ending::Ending;
pub(crate) use self::ending::{MIN_ROOT_DEPTH, Phase};
use self::health::Health;
pub(crate) use self::report::game_over;
use self::roots::Roots;
use self::shared_tree::SharedTree;
pub(crate) use self::spending::Role;
use self::spending::Spending;
pub(crate) use self::supervisor::supervise;
pub(crate) use self::task::{Earlier, Net, Task};
use crate::memory::Memory;
use crate::practical::{Contest, Objective, Practice};
use crate::{StopHandle, Trust};

/// Is shown the tree, and the bars that steer it, after each batch and with each outcome.
pub(crate) type Observer = Arc<dyn Fn(&Tree, Option<&mcts::Bars>) + Send + Sync>;

pub(crate) struct Search {
    pub(crate) task: Arc<Task>,
    pub(crate) memory: Arc<Memory>,
    pub(crate) tree: SharedTree,
    pub(crate) spending: Spending,
    pub(crate) ending: Ending,
    pub(crate) health: Health,
    pub(crate) desk: Desk,
    pub(crate) practice: Option<Practice>,
    roots: Mutex<Roots>,
    observer: Option<Observer>,
}

impl Search {
    pub(crate) fn new(
        task: Task,
        memory: Arc<Memory>,
        stop: StopHandle,
        observer: Option<Observer>,
    ) -> Self {
        let task = Arc::new(task);
        let tree = SharedTree::open(memory.clone(), &task);
        memory.table.new_search();
        let search = Self {
            spending: Spending::new(&task),
            ending: Ending::new(&task, stop),
            health: Health::default(),
            desk: Desk::new(task.clone(), tree.clone(), memory.queue_capacity),
            practice: None,
            roots: Mutex::new(Roots::new(task.config.threads)),
            task,
            memory,
            tree,
            observer,
        };
        if let Some((root, depth)) = search.task.earlier_result() {
            search.roots.lock().reported_depth = depth;
            search.publish(0, root);
            search.ending.finish_depth(root.finished_depth());
        }
        search
    }

    /// The same search with practical play, against the people of this model.
    pub(crate) fn against(
        self,
        model: Arc<dyn PolicyValueEvaluator>,
        tablebases: Option<Tablebases>,
    ) -> Self {
        let Task {
            config,
            limits,
            moves,
            ..
        } = &*self.task;
        let is_lost = moves.outcome == Some(tablebase::Outcome::Loss);
        let entrants = moves.for_practice().filter(|_| limits.mate.is_none());
        let practice = entrants.map(|entrants| Practice {
            contest: Mutex::new(Contest::new(
                config.practical.clone(),
                self.task.game.position(),
                Objective::new(self.task.contempt.stake()),
                &entrants,
                config.practical_margin,
                is_lost,
            )),
            model,
            tablebases,
        });
        Self { practice, ..self }
    }

    /// Advances the phase as far as the limits call for, and returns it.
    pub(crate) fn check_limits(&self) -> Phase {
        self.ending.check_limits(&self.task, &self.spending)
    }

    /// The trust by the work so far. `None` outside `hybrid` mode.
    pub(crate) fn trust(&self) -> Option<Trust> {
        self.task.trust(self.spending.work())
    }

    /// Whether a limit that may not be overrun is so near that the guard's checks cannot wait.
    pub(crate) fn is_closing(&self) -> bool {
        let mut left = self
            .spending
            .part_left()
            .into_iter()
            .chain(self.ending.part_left());
        let config = &self.task.config;
        config.guard_margin.is_some()
            && left.any(|left| left * 100.0 < f64::from(config.hybrid.guard_closing))
    }

    /// Shows the observer a tree that has just grown.
    pub(crate) fn show_growth(&self) {
        if let Some(observer) = &self.observer {
            let bars = self.desk.bars();
            if let Some(tree) = self.tree.read() {
                observer(&tree, bars.as_deref());
            }
        }
    }

    pub(crate) fn alphabeta_context(&self) -> alphabeta::Context<'_> {
        alphabeta::Context {
            table: &self.memory.table,
            params: &self.task.config.alphabeta,
            tablebases: self.task.moves.tablebases.as_ref(),
            contempt: self.task.contempt,
        }
    }

    /// Publishes a thread's result, and ends the search if that result calls for it.
    pub(crate) fn publish(&self, thread: usize, iteration: &Iteration) {
        let task = &self.task;
        let mut roots = self.roots.lock();
        roots.add(thread, iteration);
        if let Some((best, trust)) = roots.best().zip(self.trust()) {
            self.desk.follow_root(best, trust);
            if let Some(practice) = &self.practice {
                practice.contest.lock().follow_root(best);
            }
        }

        let score = Score::from_value(iteration.lines[0].value);
        let is_mate_asked_for =
            |moves: u32| matches!(score, Score::Mate(found) if found > 0 && found as u32 <= moves);
        if task.limits.mate.is_some_and(is_mate_asked_for) && !iteration.lines[0].is_lower_bound {
            self.ending.advance_to(Phase::Halted);
        }
        if thread != 0 || !iteration.complete {
            return;
        }
        self.ending.finish_depth(iteration.depth);
        if let Some(target) = self.ending.target {
            let scale = roots
                .time_manager
                .target_scale(&task.config.alphabeta, iteration)
                * self.doubt_scale(iteration);
            let is_forced = task.moves.searched.len() == 1 && iteration.depth >= 2 * MIN_ROOT_DEPTH;
            if is_forced || task.start.elapsed().as_secs_f64() >= target.as_secs_f64() * scale {
                self.ending.reach_target();
            }
        }
    }

    fn doubt_scale(&self, iteration: &Iteration) -> f64 {
        let best = iteration.lines[0].moves[0];
        let factor = self
            .desk
            .consult(|opinions, tree| Some(opinions.case(tree)?.time_factor(best)));
        factor.flatten().unwrap_or(1.0)
    }
}
