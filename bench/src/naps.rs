//! Notices that the lab itself was stopped: by Ctrl-Z, a job scheduler or a sleeping machine.
//! Engines are not to blame for the time that passes then.

use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use parking_lot::Mutex;

use crate::pool;

const HEARTBEAT: Duration = Duration::from_millis(50);
/// Longer than a busy machine or a CPU quota keeps a waking thread waiting.
const SHORTEST_NAP: Duration = Duration::from_millis(500);

static NAPS: AtomicU64 = AtomicU64::new(0);
/// By both clocks, since on some systems the steady one stands still while the machine sleeps.
static LAST_BEAT: Mutex<Option<(Instant, SystemTime)>> = Mutex::new(None);

/// Repeats `attempt` until the lab has stayed awake through it, and gives that attempt's result.
/// An attempt is told whether it is a repeat, for which it should restart its engines.
pub fn awake<T>(mut attempt: impl FnMut(bool) -> Result<T>) -> Result<T> {
    static WATCH: Once = Once::new();
    WATCH.call_once(watch);
    let mut is_repeat = false;
    loop {
        let before = beat();
        let result = attempt(is_repeat);
        if beat() == before {
            return result;
        }
        pool::check_interrupt()?;
        is_repeat = true;
    }
}

fn watch() {
    // This tells of a stop however short. Sleep and frozen containers send no signal.
    #[cfg(unix)]
    {
        extern "C" fn continued(_: libc::c_int) {
            NAPS.fetch_add(1, SeqCst);
        }
        // SAFETY: the handler only adds to an atomic, which is sound at any point of any thread.
        unsafe { libc::signal(libc::SIGCONT, continued as *const () as libc::sighandler_t) };
    }
    std::thread::spawn(|| {
        loop {
            beat();
            std::thread::sleep(HEARTBEAT);
        }
    });
}

/// Returns the naps so far.
fn beat() -> u64 {
    let mut last = LAST_BEAT.lock();
    let now = (Instant::now(), SystemTime::now());
    if last.replace(now).is_some_and(|last| is_nap(last, now)) {
        NAPS.fetch_add(1, SeqCst);
    }
    NAPS.load(SeqCst)
}

fn is_nap(from: (Instant, SystemTime), to: (Instant, SystemTime)) -> bool {
    let by_calendar = to.1.duration_since(from.1).unwrap_or_default();
    by_calendar.max(to.0 - from.0) >= SHORTEST_NAP
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_on_either_clock_is_a_nap() {
        let from = (Instant::now(), SystemTime::now());
        let hour = Duration::from_secs(3600);
        assert!(is_nap(from, (from.0 + HEARTBEAT, from.1 + hour)));
        assert!(is_nap(from, (from.0 + hour, from.1 - hour)));
        assert!(!is_nap(from, (from.0 + HEARTBEAT, from.1 + HEARTBEAT)));
    }
}
