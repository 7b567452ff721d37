//! What searches remember, and how `Hash` is divided among it.

use std::io;

use alphabeta::Table;
use mcts::{Cache, Tree};
use parking_lot::RwLock;
use sysinfo::{CGroupLimits, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::settings::Config;
use crate::{Error, SearchMode};

/// The stack of a thread that searches or evaluates. Alpha-beta recurses.
pub(crate) const STACK_BYTES: usize = 16 << 20;
/// A place in the check queue: its heap, index and hash map entries, with room to grow.
const BYTES_PER_QUEUED_NODE: usize = 128;
/// The part of the tree's memory that nodes and edges may not take from verdicts.
const VERDICT_SHARE: f32 = 0.125;
/// The histories of one alpha-beta search stack, which lie outside `Hash`.
const MIB_PER_STACK: u64 = 6;
/// The system is not asked about this little, so the defaults always start.
const ASSUMED_MIB: u64 = 256;

pub(crate) struct Memory {
    pub(crate) table: Table,
    /// Playouts share it for reading; only moving the root and recycling write.
    pub(crate) tree: RwLock<Tree>,
    pub(crate) cache: Cache,
    /// The most nodes in each of the scheduler's two queues.
    pub(crate) queue_capacity: usize,
    tree_bytes: usize,
    verdict_share: f32,
}

/// Refuses what the machine, container or job cannot hold. Systems promise such memory all the same,
/// and end the process when it is used.
pub(crate) fn ensure_room(config: &Config) -> Result<(), Error> {
    fit_into(config, installed_mib)
}

fn fit_into(config: &Config, installed_mib: fn() -> Option<u64>) -> Result<(), Error> {
    let stacks = if config.mode == SearchMode::Hybrid {
        2
    } else {
        u64::from(config.uses_alphabeta())
    };
    let for_threads = config.threads as u64 * (1 + stacks * MIB_PER_STACK);
    let needed = config.hash_mib as u64 + for_threads;
    let installed = (needed > ASSUMED_MIB).then(installed_mib).flatten();
    match installed.filter(|&installed| needed > installed) {
        None => Ok(()),
        Some(installed) if for_threads > config.hash_mib as u64 => Err(Error::Thread {
            cause: io::Error::other(format!(
                "{} threads and Hash need {needed} MiB, and there are {installed}",
                config.threads
            )),
        }),
        Some(_) => Err(Error::Memory {
            mib: config.hash_mib,
        }),
    }
}

/// `None` where the system does not tell.
fn installed_mib() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let machine = Some(system.total_memory()).filter(|&bytes| bytes > 0)?;
    let groups = [system.cgroup_limits(), own_group(&mut system)].into_iter();
    let limits = groups.flatten().map(|limits| limits.total_memory);
    Some(limits.fold(machine, u64::min) >> 20)
}

/// A container limits the root control group, but Slurm and systemd limit one further down.
fn own_group(system: &mut System) -> Option<CGroupLimits> {
    let pid = sysinfo::get_current_pid().ok()?;
    let wanted = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
    system.process(pid)?.cgroup_limits()
}

/// Whether so much could be mapped now. Nothing is touched, and all is given back.
pub(crate) fn has_address_space(bytes: usize) -> bool {
    memmap2::MmapMut::map_anon(bytes).is_ok()
}

impl Memory {
    /// The table's pages are taken by [`Memory::occupy`], so that an old table can go first.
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
        let verdict_share = if config.mode == SearchMode::Hybrid {
            VERDICT_SHARE
        } else {
            0.0
        };
        // The tree takes its memory as it grows, so ask now whether the whole is to be had.
        if !has_address_space(total) {
            return Err(unavailable());
        }
        Ok(Self {
            table: Table::untouched(table).map_err(|_| unavailable())?,
            cache: Cache::new(cache).map_err(|_| unavailable())?,
            tree: RwLock::new(Tree::with_verdict_share(tree_bytes, verdict_share)),
            queue_capacity: queue / BYTES_PER_QUEUED_NODE / 2,
            tree_bytes,
            verdict_share,
        })
    }

    /// Keeps the table's page faults off the game clock.
    pub(crate) fn occupy(&self) {
        self.table.clear();
    }

    pub(crate) fn clear(&self) {
        self.table.clear();
        self.cache.clear();
        *self.tree.write() = Tree::with_verdict_share(self.tree_bytes, self.verdict_share);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_machine_cannot_hold_is_put_down_to_the_greater_demand() {
        let fit = |hash_mib, threads| {
            let config = Config {
                hash_mib,
                threads,
                ..Config::default()
            };
            fit_into(&config, || Some(1024))
        };
        assert!(fit(900, 8).is_ok());
        assert!(matches!(fit(1000, 8), Err(Error::Memory { mib: 1000 })));
        assert!(matches!(fit(16, 100), Err(Error::Thread { .. })));
    }
}
