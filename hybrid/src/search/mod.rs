//! One search: the state that its threads share.

mod budgets;
mod checks;
mod choice;
mod ending;
mod filter;
mod guess;
mod lines;
mod report;
mod root_moves;
mod roots;
mod stalls;
mod supervisor;

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::Instant;

use alphabeta::Effort;
use crossbeam_channel::{Receiver, Sender, bounded};
use engine_core::tablebase::{self, Tablebases};
use engine_core::{Game, Limits, Move};
use mcts::Tree;
use parking_lot::{Mutex, RwLockReadGuard};

pub(crate) use self::budgets::Budgets;
use self::checks::CheckDesk;
use self::ending::Ending;
pub(crate) use self::ending::{MIN_ROOT_DEPTH, Phase};
use self::filter::Filtered;
pub(crate) use self::report::game_over;
use self::roots::Roots;
use crate::memory::Memory;
use crate::settings::Config;
use crate::{Fault, SearchMode, StopHandle};

/// Is shown the tree, and the bars that steer it, after each batch and with each outcome.
pub(crate) type Observer = Arc<dyn Fn(&Tree, Option<&mcts::Bars>) + Send + Sync>;

/// What a search starts from.
pub(crate) struct Setup {
    pub(crate) config: Config,
    pub(crate) memory: Arc<Memory>,
    pub(crate) tablebases: Option<Tablebases>,
    pub(crate) policy_cost: u32,
    /// The side to move has a legal move.
    pub(crate) game: Game,
    pub(crate) limits: Limits,
    pub(crate) stop: StopHandle,
    pub(crate) start: Instant,
    pub(crate) observer: Option<Observer>,
}

/// What a thread can spend its time on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Tree,
    Checks,
    Root,
}

#[derive(Default)]
pub(crate) struct Counters {
    pub(crate) playouts: AtomicU64,
    /// Playouts finished or in flight.
    playouts_reserved: AtomicU64,
    alphabeta_nodes: AtomicU64,
    pub(crate) tablebase_hits: AtomicU64,
    pub(crate) longest_playout: AtomicUsize,
    /// Indexed by `Role`.
    pub(crate) nanos: [AtomicU64; 3],
}

pub(crate) struct Search {
    pub(crate) config: Config,
    pub(crate) memory: Arc<Memory>,
    /// For probing below the root.
    pub(crate) tablebases: Option<Tablebases>,
    pub(crate) game: Game,
    pub(crate) limits: Limits,
    pub(crate) budgets: Budgets,
    pub(crate) root_moves: Vec<Move>,
    /// The alpha-beta nodes that one playout is charged as.
    pub(crate) playout_cost: u64,
    /// Whether the roles share nodes and not time, which makes the search reproducible.
    pub(crate) counts_work: bool,
    pub(crate) counters: Counters,
    /// This search's threads that are inside the policy/value evaluator.
    pub(crate) evaluating: AtomicUsize,
    /// Whether playouts have had to wait for the threads of an earlier search.
    pub(crate) was_held_up: AtomicBool,
    root_outcome: Option<tablebase::Outcome>,
    ruled_out: Vec<(Move, Option<tablebase::Outcome>)>,
    stop: StopHandle,
    start: Instant,
    observer: Option<Observer>,
    ending: Ending,
    roots: Mutex<Roots>,
    desk: CheckDesk,
    working_threads: AtomicUsize,
    wake: (Sender<()>, Receiver<()>),
    fault: Mutex<Option<Fault>>,
    /// Set once the tree is solved or its evaluator has failed.
    tree_is_done: AtomicBool,
}

impl Search {
    pub(crate) fn new(setup: Setup) -> Self {
        let Setup {
            config,
            memory,
            tablebases,
            policy_cost,
            game,
            mut limits,
            stop,
            start,
            observer,
        } = setup;

        let mut budgets = Budgets::new(config.mode, &limits);
        if let Some(cap) = config.depth_cap {
            limits.depth = Some(limits.depth.map_or(cap, |depth| depth.min(cap)));
            (budgets.nodes, budgets.playouts) = (None, Some(1));
        }
        let Filtered {
            searched: root_moves,
            outcome: root_outcome,
            ruled_out,
            tablebases,
        } = Filtered::new(&config, &game, &limits, tablebases);

        if config.uses_tree() {
            let mut tree = memory.tree.write();
            tree.set_root(&game);
            let is_led_by_policy = config.mode == SearchMode::Mcts || config.depth_cap.is_some();
            // One node means the policy alone, whatever was searched before.
            let is_policy_alone = is_led_by_policy && budgets.playouts == Some(1);
            // Playouts would stop at the tablebase results of earlier searches, short of a mate.
            let may_miss_mate = limits.mate.is_some() && !config.syzygy_path.is_empty();
            if is_policy_alone || may_miss_mate {
                tree.start_afresh();
            }
        }
        memory.table.new_search();

        let is_timed = limits.clock.is_some() || limits.movetime.is_some();
        let playout_cost = match config.hybrid.playout_cost {
            0 => policy_cost.max(1).into(),
            given => given as u64,
        };
        Self {
            ending: Ending::new(&config, &game, &limits, budgets),
            roots: Mutex::new(Roots::new(config.threads)),
            desk: CheckDesk::new(&config, &root_moves, memory.queue_capacity),
            working_threads: AtomicUsize::new(config.threads),
            counts_work: config.threads == 1 && !is_timed,
            counters: Counters::default(),
            evaluating: AtomicUsize::new(0),
            was_held_up: AtomicBool::new(false),
            wake: bounded(1),
            fault: Mutex::new(None),
            tree_is_done: AtomicBool::new(false),
            config,
            memory,
            tablebases,
            game,
            limits,
            budgets,
            root_moves,
            playout_cost,
            root_outcome,
            ruled_out,
            stop,
            start,
            observer,
        }
    }

    /// The tree, unless the search has returned: then its root may have moved on, and a thread
    /// that comes late must leave it alone.
    pub(crate) fn tree(&self) -> Option<RwLockReadGuard<'_, Tree>> {
        Some(self.memory.tree.read()).filter(|_| self.phase() != Phase::Closed)
    }

    /// Shows the observer a tree that has just grown.
    pub(crate) fn show_growth(&self) {
        if let Some(observer) = &self.observer {
            let bars = self.bars();
            if let Some(tree) = self.tree() {
                observer(&tree, bars.as_deref());
            }
        }
    }

    pub(crate) fn recycle_tree(&self) {
        let mut tree = self.memory.tree.write();
        if tree.is_full() && self.phase() != Phase::Closed {
            tree.recycle();
        }
    }

    pub(crate) fn alphabeta_context(&self) -> alphabeta::Context<'_> {
        alphabeta::Context {
            table: &self.memory.table,
            params: &self.config.alphabeta,
            tablebases: self.tablebases.as_ref(),
        }
    }

    pub(crate) fn count(&self, effort: Effort) {
        self.counters
            .alphabeta_nodes
            .fetch_add(effort.nodes, Relaxed);
        self.counters
            .tablebase_hits
            .fetch_add(effort.tablebase_hits, Relaxed);
    }

    /// Marks the result as degraded. The first fault is the one reported.
    pub(crate) fn report_fault(&self, fault: Fault) {
        self.fault.lock().get_or_insert(fault);
    }

    /// Ends the playouts. What else the search does goes on.
    pub(crate) fn finish_tree(&self) {
        self.tree_is_done.store(true, SeqCst);
    }

    pub(crate) fn thread_finished(&self) {
        if self.working_threads.fetch_sub(1, SeqCst) == 1 {
            self.wake_supervisor();
        }
    }

    fn wake_supervisor(&self) {
        // A full channel has a wake-up waiting already.
        let _ = self.wake.0.try_send(());
    }
}
