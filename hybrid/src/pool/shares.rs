//! Roles are shares of time, not threads. Each thread keeps a ledger of what its roles are owed.

use std::time::Instant;

use crate::search::{Role, Search};

/// One thread's shares for the tree and the checks, given each one's share of all threads.
///
/// They are packed into the last threads, which leaves the main root search undisturbed if there
/// is room, and the tree's data in few caches.
fn thread_shares(overall: [f64; 2], thread: usize, threads: usize) -> [f64; 2] {
    let scale = threads as f64 / (overall[0] + overall[1]).max(1.0);
    let later_threads = (threads - 1 - thread) as f64;
    let filled = |share: f64| (share * scale - later_threads).clamp(0.0, 1.0);
    [
        filled(overall[0]),
        filled(overall[0] + overall[1]) - filled(overall[0]),
    ]
}

pub(super) struct Ledger<'a> {
    search: &'a Search,
    thread: usize,
    pub(super) is_trickle: bool,
    /// These two are indexed by `Role`. The root search takes whatever is left.
    shares: [f64; 2],
    credit: [f64; 2],
    last_charge: Instant,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(search: &'a Search, thread: usize) -> Self {
        let mut ledger = Self {
            search,
            thread,
            shares: [0.0; 2],
            is_trickle: false,
            credit: [0.0; 2],
            last_charge: Instant::now(),
        };
        ledger.follow_trust();
        ledger
    }

    pub(super) fn follow_trust(&mut self) {
        let task = &self.search.task;
        // Alpha-beta finds mates far sooner than the tree does.
        let hunts_mate = task.limits.mate.is_some() && task.budgets.playouts.is_none();
        let is_shared = !hunts_mate && self.thread < task.config.threads;
        let Some(trust) = self.search.trust().filter(|_| is_shared) else {
            return;
        };
        let overall = [trust.tree_share, trust.check_share];
        self.shares = thread_shares(overall, self.thread, task.config.threads);
        self.is_trickle = trust.is_trickle();
        if let Some(pace) = task.budgets.playouts_per_node() {
            // The playouts keep step with the nodes, and take nothing from them.
            self.shares[Role::Tree as usize] = pace * task.playout_cost as f64;
        }
    }

    /// Puts all since the last charge down to `role`, which did `work` alpha-beta nodes' worth.
    pub(super) fn charge(&mut self, role: Role, work: u64) {
        let now = Instant::now();
        let nanos = (now - std::mem::replace(&mut self.last_charge, now)).as_nanos() as u64;
        self.search.spending.count_time(role, nanos);
        let are_separate = self.search.task.budgets.are_separate();
        let by_work = self.search.task.counts_work() || are_separate;
        let cost = if by_work { work } else { nanos } as f64;
        if role != Role::Tree || !are_separate {
            for (credit, share) in self.credit.iter_mut().zip(self.shares) {
                *credit += cost * share;
            }
        }
        if let Some(credit) = self.credit.get_mut(role as usize) {
            *credit -= cost;
        }
    }

    /// Leaves the time since the last charge, which was spent waiting, out of the accounts.
    pub(super) fn skip(&mut self) {
        self.last_charge = Instant::now();
    }

    pub(super) fn owes(&self, role: Role) -> bool {
        self.credit
            .get(role as usize)
            .is_some_and(|credit| *credit > 0.0)
    }

    /// A role with nothing to do does not save its time up.
    pub(super) fn forfeit(&mut self, role: Role) {
        self.credit[role as usize] = self.credit[role as usize].min(0.0);
    }
}

#[cfg(test)]
mod tests {
    use super::thread_shares;

    #[test]
    fn shares_fill_the_last_threads_first() {
        assert_eq!(thread_shares([0.25, 0.125], 0, 1), [0.25, 0.125]);
        assert_eq!(
            [0, 1].map(|thread| thread_shares([0.25, 0.125], thread, 2)),
            [[0.0, 0.0], [0.5, 0.25]]
        );
        let four = [0, 1, 2, 3].map(|thread| thread_shares([0.375, 0.25], thread, 4));
        assert_eq!(four, [[0.0, 0.0], [0.0, 0.5], [0.5, 0.5], [1.0, 0.0]]);
        assert_eq!(thread_shares([1.0, 1.0], 0, 1), [0.5, 0.5]);
    }
}
