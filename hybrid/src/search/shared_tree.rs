//! The searcher's tree, for as long as one search may touch it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use mcts::Tree;
use parking_lot::RwLockReadGuard;

use super::Task;
use crate::memory::Memory;

#[derive(Clone)]
pub(crate) struct SharedTree {
    memory: Arc<Memory>,
    is_closed: Arc<AtomicBool>,
}

impl SharedTree {
    /// Moves the root to the task's position.
    pub(super) fn open(memory: Arc<Memory>, task: &Task) -> Self {
        if task.config.uses_tree() {
            let mut tree = memory.tree.write();
            tree.set_root(&task.game);
            if task.needs_fresh_tree() {
                tree.start_afresh();
            }
        }
        Self {
            memory,
            is_closed: Arc::default(),
        }
    }

    /// `None` once the search has returned: the root may have moved on, and a thread that comes
    /// late must leave the tree alone.
    pub(crate) fn read(&self) -> Option<RwLockReadGuard<'_, Tree>> {
        Some(self.memory.tree.read()).filter(|_| !self.is_closed.load(SeqCst))
    }

    pub(crate) fn recycle(&self) {
        let mut tree = self.memory.tree.write();
        if tree.is_full() && !self.is_closed.load(SeqCst) {
            tree.recycle();
        }
    }

    pub(super) fn close(&self) {
        self.is_closed.store(true, SeqCst);
    }
}
