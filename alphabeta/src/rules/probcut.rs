//! ProbCut: a capture that beats beta by far in a shallow search would beat it in a deep one.

use engine_core::Move;
use engine_core::value::{self, DRAW, Value};

use crate::isa::Isa;
use crate::ordering::{Hints, Picker};
use crate::search::{Negamax, Node, Request};
use crate::table::Kind;

impl<I: Isa> Negamax<'_, I> {
    #[inline(always)]
    pub fn probcut(&mut self, node: &Node, hints: &Hints) -> Option<Value> {
        let (params, position) = (self.params, node.position);
        let margin = params.probcut_margin - i32::from(node.improving) * params.probcut_improving;
        let bar = node.beta + margin;
        if node.depth < params.probcut_depth
            || value::is_decisive(node.beta)
            || value::is_decisive(bar)
            || node.entry.kind != Kind::Unknown && node.entry.value < bar
        {
            return None;
        }
        let least_gain = (bar - node.static_value) * 16 / params.material_scale;
        let depth = (node.depth - 1 - params.probcut_saving).max(0);
        let mut picker = Picker::noisy_moves(if node.hash_move_is_noisy {
            node.hash_move
        } else {
            Move::NULL
        });
        while let Some(played) = picker.next(hints, &self.experience.histories, params) {
            if !position.exchange_at_least(played, least_gain) {
                continue;
            }
            if !self.meter.take_node(self.experience) {
                return Some(DRAW);
            }
            let child = position.after(played);
            self.descend(position, node.ply, played, &child);
            let at_depth = |depth| Request::zero_window(node.ply + 1, depth, 1 - bar, !node.is_cut);
            let mut value = -self.search::<false>(&child, at_depth(0));
            if value >= bar && depth > 0 && !self.is_aborted() {
                value = -self.search::<false>(&child, at_depth(depth));
            }
            self.ascend();
            if self.is_aborted() {
                return Some(DRAW);
            }
            if value >= bar {
                self.store(node, depth + 1, Kind::Lower, value, played);
                return Some(if value::is_decisive(value) {
                    value
                } else {
                    value - margin
                });
            }
        }
        None
    }

    /// The same argument from a stored search that was a little too shallow for a cutoff.
    #[inline(always)]
    pub fn hash_probcut(&self, node: &Node) -> Option<Value> {
        let entry = &node.entry;
        let bar = node.beta + self.params.probcut_hash_margin;
        (!node.is_singular_search()
            && entry.kind.bounds_below()
            && entry.depth >= (node.depth - self.params.probcut_saving).max(1)
            && entry.value >= bar
            && !value::is_decisive(entry.value)
            && !value::is_decisive(node.beta))
        .then_some(bar)
    }
}
