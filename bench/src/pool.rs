//! Runs jobs on several threads, and stops them all on an error or on Ctrl-C.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use parking_lot::Mutex;

pub const RESUMES: &str = "stopped; the same command resumes";

static STOPPING: AtomicBool = AtomicBool::new(false);

/// Work was given up because the program is stopping.
#[derive(Debug)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

pub fn stop_on_ctrl_c() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        STOPPING.store(true, Ordering::Relaxed)
    })?)
}

pub fn check_interrupt() -> Result<()> {
    ensure!(!STOPPING.load(Ordering::Relaxed), Interrupted);
    Ok(())
}

pub fn threads_or_cores(threads: Option<u16>) -> usize {
    threads.map_or_else(cores, usize::from)
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Hands out the jobs in order, to one thread for each slot, and returns the first error.
pub fn run<S: Send, J>(
    slots: &mut [S],
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(&mut S, J) -> Result<()> + Sync,
) -> Result<()> {
    let jobs = Mutex::new(jobs.fuse());
    let failure = Mutex::new(None);
    let drain = |slot: &mut S| {
        let mut own_jobs = std::iter::from_fn(|| jobs.lock().next());
        if let Err(error) =
            own_jobs.try_for_each(|job| check_interrupt().and_then(|()| work(slot, job)))
        {
            failure.lock().get_or_insert(error);
            STOPPING.store(true, Ordering::Relaxed);
        }
    };
    std::thread::scope(|scope| {
        for slot in slots {
            scope.spawn(|| drain(slot));
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}
