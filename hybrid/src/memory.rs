//! What searches remember, and how `Hash` is divided among it.

use alphabeta::Table;
use mcts::{Cache, Tree};
use parking_lot::RwLock;

use crate::settings::Config;
use crate::{Error, SearchMode};

/// A place in the check queue: its heap, index and hash map entries, with room to grow.
const BYTES_PER_QUEUED_NODE: usize = 128;

pub(crate) struct Memory {
    pub(crate) table: Table,
    /// Playouts share it for reading; only moving the root and recycling write.
    pub(crate) tree: RwLock<Tree>,
    pub(crate) cache: Cache,
    /// The most nodes in each of the scheduler's two queues.
    pub(crate) queue_capacity: usize,
    tree_bytes: usize,
}

impl Memory {
    pub(crate) fn new(config: &Config) -> Result<Self, Error> {
        let unavailable = || Error::Memory {
            mib: config.hash_mib,
        };
        let total = config
            .hash_mib
            .checked_mul(1 << 20)
            .ok_or_else(unavailable)?;
        // The cache is the same in both modes with a tree, so that with no vetoes they grow the same one.
        let (table, cache, queue) = match config.mode {
            SearchMode::AlphaBeta => (total, 0, 0),
            SearchMode::Mcts => (0, total / 16, 0),
            SearchMode::Hybrid => (total / 2, total / 16, total / 32),
        };
        let tree_bytes = total - table - cache - queue;
        // The tree takes its memory as it grows, so ask now whether the whole is to be had.
        Vec::<u8>::new()
            .try_reserve_exact(total)
            .map_err(|_| unavailable())?;
        Ok(Self {
            table: Table::new(table).map_err(|_| unavailable())?,
            cache: Cache::new(cache).map_err(|_| unavailable())?,
            tree: RwLock::new(Tree::new(tree_bytes)),
            queue_capacity: queue / BYTES_PER_QUEUED_NODE / 2,
            tree_bytes,
        })
    }

    pub(crate) fn clear(&self) {
        self.table.clear();
        self.cache.clear();
        *self.tree.write() = Tree::new(self.tree_bytes);
    }
}
