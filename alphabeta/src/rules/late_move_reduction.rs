//! Late move reductions: moves that are unlikely to be best are first searched less deeply.
//!
//! Reductions add up in 1024ths of a ply, and are rounded once.

use engine_core::{Move, Position, Value};

use crate::isa::Isa;
use crate::search::{Candidate, Negamax, Node};

const PLY: i32 = 1024;

/// 32 times the binary logarithm.
static LOGARITHMS: [u8; 256] = {
    let mut table = [0; 256];
    let mut number = 1;
    while number < table.len() {
        // Each squaring doubles the logarithm, and so brings out its next bit.
        let whole = number.ilog2();
        let mut rest = number as f64 / (1u32 << whole) as f64;
        let mut logarithm = whole;
        let mut bits = 0;
        while bits < 5 {
            rest *= rest;
            logarithm *= 2;
            if rest >= 2.0 {
                rest /= 2.0;
                logarithm += 1;
            }
            bits += 1;
        }
        table[number] = logarithm as u8;
        number += 1;
    }
    table
};

impl<I: Isa> Negamax<'_, I> {
    #[inline(always)]
    pub fn base_reduction(&self, node: &Node, count: i32, is_noisy: bool) -> i32 {
        let params = self.params;
        let logarithm = |number: i32| i32::from(LOGARITHMS[usize::from(number as u8)]);
        let lateness = logarithm(node.depth) * logarithm(count) * params.reduction_slope / 1024;
        let base = if is_noisy {
            params.reduction_noisy_base
        } else {
            params.reduction_quiet_base
        };
        base + lateness + i32::from(!node.improving) * lateness * params.reduction_worsening / 16
    }

    /// About the depth that the move would be searched to, for the pruning rules.
    #[inline(always)]
    pub fn prospective_depth(&self, node: &Node, candidate: &Candidate) -> i32 {
        let credit = candidate.history * self.params.pruning_history_weight / 1024;
        (((node.depth - 1) * PLY - candidate.base_reduction + credit + PLY / 2) / PLY).max(0)
    }

    #[inline(always)]
    fn late_move_reduction(&self, node: &Node, candidate: &Candidate, gives_check: bool) -> i32 {
        if gives_check && self.spares_check(node, candidate.played) {
            return 0;
        }
        let params = self.params;
        let when = |condition: bool, amount: i32| i32::from(condition) * amount;
        let entry = &node.entry;
        let has_hash_move = node.hash_move != Move::NULL;
        let children_cut =
            self.stack.before(node.ply + 1, 0).cutoffs as i32 >= params.reduction_cutoff_count;
        let is_killer = candidate.played == self.stack.before(node.ply, 0).killer;
        let history_weight = if candidate.is_noisy {
            params.reduction_noisy_history
        } else {
            params.reduction_quiet_history
        };
        candidate.base_reduction
            + when(node.is_cut, params.reduction_cut_node)
            + when(node.is_cut && !has_hash_move, params.reduction_no_hash_move)
            + when(node.hash_move_is_noisy, params.reduction_noisy_hash_move)
            + when(children_cut, params.reduction_child_cutoffs)
            - when(node.is_pv, params.reduction_pv)
            - when(node.was_pv, params.reduction_was_pv)
            - when(
                node.was_pv && entry.depth >= node.depth,
                params.reduction_deep_entry,
            )
            + when(
                node.was_pv
                    && entry.kind.bounds_above()
                    && entry.value <= node.alpha
                    && !node.is_pv,
                params.reduction_failed_entry,
            )
            - when(gives_check, params.reduction_check)
            - when(is_killer, params.reduction_killer)
            + self.advised_reduction(node, candidate.played)
            - node.correction.abs() * params.reduction_correction
            - candidate.history * history_weight / 1024
    }

    /// Searches a played move with a zero window at reduced depth, and again if it beats alpha.
    /// How far it beat the best so far moves `depth` a ply up or down.
    #[inline(always)]
    pub fn search_late_move(
        &mut self,
        node: &Node,
        candidate: &Candidate,
        child: &Position,
        depth: &mut i32,
        best_value: Value,
    ) -> Value {
        let params = self.params;
        let reduction = self.late_move_reduction(node, candidate, child.is_check()) / PLY;
        let may_extend = (node.is_pv || !node.is_cut) && node.ply < self.extension_horizon();
        let reduced = (*depth - reduction)
            .min(*depth + i32::from(may_extend))
            .max(1);

        let mut value = self.scout(node, child, reduced, true);
        if value <= node.alpha || reduced >= *depth || self.is_aborted() {
            return value;
        }

        if node.ply > 0 {
            *depth += i32::from(value > best_value + params.re_search_deeper)
                - i32::from(value < best_value + params.re_search_shallower);
        }
        if *depth > reduced {
            value = self.scout(node, child, *depth, !node.is_cut);
            if !candidate.is_noisy && !self.is_aborted() {
                self.learn_re_search(node, value > node.alpha);
            }
        }
        value
    }
}
