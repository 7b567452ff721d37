//! Singular extensions: a hash move that is much better than all others is searched deeper.

use engine_core::Move;
use engine_core::value::{self, DRAW, Value};

use crate::isa::Isa;
use crate::search::{Negamax, Node, Request};

pub(crate) enum Singularity {
    /// The plies to add to the hash move's depth, which may be fewer than none.
    Extend(i32),
    /// Multi-cut: a second move also beats beta, so the node needs no search.
    Cutoff(Value),
}

impl<I: Isa> Negamax<'_, I> {
    /// No move is extended from this ply on, so that every iteration ends.
    #[inline(always)]
    pub fn extension_horizon(&self) -> usize {
        2 * self.root_depth as usize
    }

    #[inline(always)]
    pub fn singularity(&mut self, node: &Node) -> Singularity {
        let (params, entry) = (self.params, &node.entry);
        if node.hash_move == Move::NULL
            || node.is_singular_search()
            || node.ply >= self.extension_horizon()
            || !entry.kind.bounds_below()
            || value::is_decisive(entry.value)
        {
            return Singularity::Extend(0);
        }
        if node.depth < params.singular_depth + i32::from(node.was_pv) {
            return Singularity::Extend(self.shallow_singular_extension(node));
        }
        if entry.depth < node.depth - params.singular_entry_slack {
            return Singularity::Extend(0);
        }

        let slope = params.singular_slope << i32::from(node.was_pv && !node.is_pv);
        let bar = (entry.value - slope * node.depth / 16).max(-value::MAX_EVALUATION);
        let request = Request {
            excluded: node.hash_move,
            ..Request::zero_window(
                node.ply,
                (node.depth - 1) * params.singular_search_share / 16,
                bar,
                node.is_cut,
            )
        };
        let rival = self.search::<false>(node.position, request);
        self.stack.at(node.ply).was_pv = node.was_pv;
        if self.is_aborted() {
            Singularity::Cutoff(DRAW)
        } else if rival < bar {
            Singularity::Extend(self.singular_extension(node, bar - rival))
        } else if rival >= node.beta && !value::is_decisive(rival) {
            Singularity::Cutoff(rival)
        } else {
            Singularity::Extend(-self.negative_extension(node))
        }
    }

    /// One to three plies, by how far the other moves fell short.
    #[inline(always)]
    fn singular_extension(&self, node: &Node, lead: Value) -> i32 {
        let params = self.params;
        let caution = i32::from(node.is_pv) * params.singular_pv_margin;
        let double = lead > params.singular_double_margin + caution;
        let triple = lead > params.singular_triple_margin + caution && !node.hash_move_is_noisy;
        1 + i32::from(double) + i32::from(double && triple)
    }

    /// The hash move has a rival, so if a cutoff is expected it need not come from this move.
    #[inline(always)]
    fn negative_extension(&self, node: &Node) -> i32 {
        if node.entry.value >= node.beta {
            self.params.singular_rival_reduction
        } else if node.is_cut {
            self.params.singular_cut_reduction
        } else {
            0
        }
    }

    /// Too shallow for a search of the other moves: a move that has cut off from a position that
    /// looks bad is taken to be singular.
    #[inline(always)]
    fn shallow_singular_extension(&self, node: &Node) -> i32 {
        i32::from(
            node.is_cut
                && !node.in_check
                && node.static_value + self.params.singular_shallow_margin <= node.alpha,
        )
    }
}
