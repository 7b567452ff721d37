//! Sessions of one net that share its passes. There is no thread here: whoever needs a result moves
//! the queue on.

mod cores;
mod device;
mod queue;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use self::cores::SharedCores;
pub use self::device::SharedDevice;

/// A panic in the back end fails the batches of that pass, and leaves the rest in order.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
