//! Ending a search from another thread.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use crossbeam_channel::Sender;
use parking_lot::Mutex;

/// Stops a search, or tells it that its pondering has hit. Clones are the same handle.
///
/// A handle stays stopped, so a stop that comes before its search is not lost. Make a new one for
/// each search.
#[derive(Clone, Debug, Default)]
pub struct StopHandle(Arc<Signals>);

#[derive(Debug, Default)]
struct Signals {
    stopped: OnceLock<Instant>,
    ponder_hit: OnceLock<Instant>,
    listeners: Mutex<Vec<Sender<()>>>,
}

impl StopHandle {
    /// A handle that has not been stopped.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the search return its best move so far.
    pub fn stop(&self) {
        self.signal(&self.0.stopped);
    }

    /// Starts the clock of a search with [`Limits::ponder`](crate::Limits::ponder).
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// use hybrid::{Game, Limits, Searcher, StopHandle};
    ///
    /// let mut limits = Limits::movetime(Duration::from_millis(20));
    /// limits.ponder = true;
    /// let (mut searcher, stop) = (Searcher::builder().build()?, StopHandle::new());
    /// let outcome = std::thread::scope(|scope| {
    ///     let thinking = scope.spawn(|| searcher.search_with(&Game::new(), limits, &stop, |_| {}));
    ///     // The opponent has played the expected move, so the 20 ms start now.
    ///     stop.ponder_hit();
    ///     thinking.join().unwrap()
    /// })?;
    /// assert!(outcome.best_move.is_some());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn ponder_hit(&self) {
        self.signal(&self.0.ponder_hit);
    }

    /// Whether [`StopHandle::stop`] has been called.
    pub fn is_stopped(&self) -> bool {
        self.0.stopped.get().is_some()
    }

    pub(crate) fn ponder_hit_at(&self) -> Option<Instant> {
        self.0.ponder_hit.get().copied()
    }

    /// Has each later signal wake `listener`, until [`StopHandle::forget`].
    pub(crate) fn listen(&self, listener: Sender<()>) {
        self.0.listeners.lock().push(listener);
    }

    pub(crate) fn forget(&self, listener: &Sender<()>) {
        self.0
            .listeners
            .lock()
            .retain(|other| !other.same_channel(listener));
    }

    fn signal(&self, signal: &OnceLock<Instant>) {
        signal.get_or_init(Instant::now);
        for listener in self.0.listeners.lock().iter() {
            // A full channel has a wake-up waiting already.
            let _ = listener.try_send(());
        }
    }
}
