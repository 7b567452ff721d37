//! A node's use of the transposition table.

use engine_core::{Move, Value};

use super::{Negamax, Node};
use crate::isa::Isa;
use crate::table::{Entry, Kind};

impl<I: Isa> Negamax<'_, I> {
    /// Scores depend on the contempt, so each has its own entries. Only the low bits vary, which
    /// leaves the bucket that was prefetched.
    #[inline(always)]
    fn entry_key(&self, node: &Node) -> u64 {
        node.key ^ u64::from(self.contempt.key())
    }

    #[inline(always)]
    pub fn probe_table(&mut self, node: &mut Node) {
        if let Some(entry) = self.table.probe(self.entry_key(node)) {
            node.entry = entry.seen_from_root(node.position, node.ply);
            node.was_pv |= entry.was_pv;
        }
    }

    /// Whether the entry answers for a search of this node. It never does on the principal
    /// variation, which would lose its end.
    #[inline(always)]
    pub fn hash_cutoff(&self, node: &Node) -> bool {
        let entry = &node.entry;
        let fails_high = entry.value >= node.beta;
        !node.is_pv
            && !node.is_singular_search()
            && entry.depth >= node.depth + i32::from(fails_high)
            && entry.settles(node.beta)
    }

    #[inline(always)]
    pub fn store(&mut self, node: &Node, depth: i32, kind: Kind, value: Value, best: Move) {
        let entry = Entry {
            best,
            value,
            kind,
            evaluation: node.evaluation,
            depth,
            was_pv: node.was_pv,
        };
        self.table
            .store(self.entry_key(node), &entry.seen_from_node(node.ply));
    }
}

impl Node<'_> {
    #[inline(always)]
    pub fn adopt_hash_move(&mut self) {
        let best = self.entry.best;
        if best != Move::NULL && self.position.is_legal(best) {
            self.hash_move = best;
            self.hash_move_is_noisy = self.position.is_noisy(best);
        }
    }
}
