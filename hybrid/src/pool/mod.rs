//! The searcher's threads. Each can play every role; `shares` says how much of each.
//! Beside a net with a device of its own, one more thread feeds that device and sleeps while it works.

mod adviser;
mod load;
mod playouts;
mod practising;
mod search_thread;
mod shares;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

use self::load::EvaluatorLoad;
use self::search_thread::SearchThread;
use crate::evaluators::Evaluators;
use crate::memory::{self, STACK_BYTES};
use crate::search::{Phase, Search};
use crate::settings::Config;
use crate::{Error, Fault, SearchMode};

/// More than a thread allocates as it sets itself up.
const WORKER_BYTES: usize = 24 << 20;
/// How long a new search waits for a thread that is still in the last one.
const PATIENCE_AT_SEARCH: Duration = Duration::from_millis(10);
const PATIENCE_AT_START: Duration = Duration::from_secs(5);
const PATIENCE_AT_DROP: Duration = Duration::from_millis(500);
/// The threads that may be left behind: so many for each member, and so many more.
const ABANDONED_PER_MEMBER: usize = 2;
const ABANDONED_SPARE: usize = 8;
/// A feeder with this many orders waiting is stuck, and more would only keep old searches alive.
const FEEDER_BACKLOG: usize = 4;

enum Order {
    Search(Arc<Search>),
    Forget,
}

/// What a thread needs to set itself up.
#[derive(Clone)]
struct Equipment {
    mode: SearchMode,
    threads: usize,
    evaluators: Evaluators,
    load: Arc<EvaluatorLoad>,
}

struct Member {
    /// Dropping it ends the thread.
    orders: Sender<Order>,
    is_searching: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

pub(crate) struct Pool {
    equipment: Equipment,
    members: Vec<Member>,
    /// Replaced threads, which end as soon as they come back.
    abandoned: Vec<JoinHandle<()>>,
}

impl Pool {
    /// Returns once the threads are set up, so that none of that falls on the game clock.
    pub(crate) fn new(config: &Config, evaluators: Evaluators) -> Result<Self, Error> {
        let feeders =
            usize::from(config.mode == SearchMode::Hybrid && evaluators.policy.is_asynchronous());
        let equipment = Equipment {
            mode: config.mode,
            threads: config.threads,
            evaluators,
            load: Arc::default(),
        };
        let mut pool = Self {
            equipment,
            members: Vec::new(),
            abandoned: Vec::new(),
        };
        // One at a time, so that each is asked for with the room that the others have left.
        let mut patience = PATIENCE_AT_START;
        for index in 0..config.threads + feeders {
            let (report, readiness) = bounded(1);
            let member = spawn(index, pool.equipment.clone(), report)?;
            pool.members.push(member);
            match readiness.recv_timeout(patience) {
                Ok(ready) => ready?,
                Err(_) => patience = Duration::ZERO,
            }
        }
        Ok(pool)
    }

    /// Puts a new thread in the place of each one that has not come back from the last search.
    /// Where too many are stuck, or the system has no thread to give, the old one keeps its place
    /// and the search goes without it until it is back.
    pub(crate) fn replace_stalled(&mut self) {
        // The feeder is often still waiting for its last batch, and a new one would wait as long.
        let members = &mut self.members[..self.equipment.threads];
        wait_until(PATIENCE_AT_SEARCH, || {
            !members
                .iter()
                .any(|member| member.is_searching.load(SeqCst))
        });

        self.abandoned.retain(|thread| !thread.is_finished());
        let most = ABANDONED_PER_MEMBER * members.len() + ABANDONED_SPARE;
        for (index, member) in members.iter_mut().enumerate() {
            if member.is_searching.load(SeqCst)
                && self.abandoned.len() < most
                && let Ok(fresh) = spawn(index, self.equipment.clone(), bounded(1).0)
            {
                self.abandoned.push(std::mem::replace(member, fresh).thread);
            }
        }
    }

    pub(crate) fn start(&self, search: &Arc<Search>) {
        self.equipment.load.relax();
        let (searchers, feeders) = self.members.split_at(self.equipment.threads);
        let feeds =
            |feeder: &&Member| search.task.has_feeder() && feeder.orders.len() < FEEDER_BACKLOG;
        for member in searchers.iter().chain(feeders.iter().filter(feeds)) {
            member.is_searching.store(true, SeqCst);
            member.send(Order::Search(search.clone()));
        }
    }

    /// Clears what the threads have learnt for move ordering.
    pub(crate) fn forget(&self) {
        self.members
            .iter()
            .for_each(|member| member.send(Order::Forget));
    }
}

impl Member {
    fn send(&self, order: Order) {
        // The thread holds its receiver until this sender is dropped.
        let _ = self.orders.send(order);
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let mut threads = std::mem::take(&mut self.abandoned);
        threads.extend(self.members.drain(..).map(|member| member.thread));
        wait_until(PATIENCE_AT_DROP, || {
            threads.iter().all(JoinHandle::is_finished)
        });
        for thread in threads.into_iter().filter(JoinHandle::is_finished) {
            let _ = thread.join();
        }
    }
}

fn wait_until(patience: Duration, is_done: impl Fn() -> bool) {
    let until = Instant::now() + patience;
    while !is_done() && Instant::now() < until {
        thread::sleep(Duration::from_micros(100));
    }
}

/// An allocation that fails ends the process, so the room for a thread is tried first.
fn ensure_address_space(bytes: usize) -> Result<(), Error> {
    let cause = std::io::ErrorKind::OutOfMemory.into();
    let room = memory::has_address_space(bytes).then_some(());
    room.ok_or(Error::Thread { cause })
}

/// The thread tells `report` whether it found room to set itself up.
fn spawn(
    index: usize,
    equipment: Equipment,
    report: Sender<Result<(), Error>>,
) -> Result<Member, Error> {
    ensure_address_space(STACK_BYTES + WORKER_BYTES)?;
    let (orders, inbox) = unbounded();
    let is_searching = Arc::new(AtomicBool::new(false));
    let flag = is_searching.clone();
    let thread = thread::Builder::new()
        .name(format!("tribune-{index}"))
        .stack_size(STACK_BYTES)
        .spawn(move || {
            // Asked again, as the allocator may have reserved an arena for the new thread.
            let room = ensure_address_space(WORKER_BYTES);
            // A failure here happens again in the first search, which can report it.
            let set_up =
                || catch_unwind(AssertUnwindSafe(|| SearchThread::new(index, &equipment))).ok();
            let worker = room.is_ok().then(set_up).flatten();
            // Nobody waits for a replacement, or for a thread that took too long.
            let _ = report.send(room);
            serve(index, worker, &equipment, &inbox, &flag);
        });
    Ok(Member {
        orders,
        is_searching,
        thread: thread.map_err(|cause| Error::Thread { cause })?,
    })
}

fn serve(
    index: usize,
    mut worker: Option<SearchThread>,
    equipment: &Equipment,
    inbox: &Receiver<Order>,
    is_searching: &AtomicBool,
) {
    for order in inbox {
        let Order::Search(search) = order else {
            worker.iter_mut().for_each(SearchThread::forget);
            continue;
        };
        let work = || {
            worker
                .get_or_insert_with(|| SearchThread::new(index, equipment))
                .run(&search)
        };
        if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
            worker = None;
            let message = panic_message(panic.as_ref()).to_owned();
            search.health.report(Fault::Panic { message });
            search.ending.advance_to(Phase::Halted);
        }
        is_searching.store(false, SeqCst);
        // Nobody waits for the feeder, whose batch may still be with the device.
        if index < equipment.threads {
            search.ending.thread_finished();
        }
    }
}

fn panic_message(panic: &(dyn std::any::Any + Send)) -> &str {
    let formatted = || panic.downcast_ref::<String>().map(String::as_str);
    panic
        .downcast_ref::<&str>()
        .copied()
        .or_else(formatted)
        .unwrap_or("no message")
}
