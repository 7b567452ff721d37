//! Quiescence: captures and check evasions until the static score can be trusted.

use engine_core::value::{self, DRAW, INFINITE, Value};
use engine_core::{Move, Position, Role};

use super::{Negamax, Node, Request, is_loss, temper};
use crate::isa::Isa;
use crate::ordering::{Hints, Picker};
use crate::table::Kind;

impl<I: Isa> Negamax<'_, I> {
    #[inline(always)]
    pub(super) fn quiesce<const PV: bool>(
        &mut self,
        position: &Position,
        request: Request,
    ) -> Value {
        let beta = request.beta;
        let mut node = Node::new(position, request, PV);
        if let Some(value) = self.enter(&mut node) {
            return value;
        }
        self.probe_table(&mut node);
        node.was_pv = node.entry.was_pv;
        if !PV && node.entry.settles(beta) {
            return node.entry.value;
        }

        let mut best_value = -INFINITE;
        if !node.in_check {
            self.evaluate(&mut node);
            best_value = node.estimate;
            if best_value >= beta {
                let value = temper(best_value, beta, self.params.quiescence_kept_excess);
                if node.entry.evaluation.is_none() {
                    self.store(&node, -1, Kind::Lower, value, Move::NULL);
                }
                return value;
            }
            node.alpha = node.alpha.max(best_value);
        }
        node.adopt_hash_move();
        self.quiesce_moves::<PV>(&mut node, best_value)
    }

    #[inline(always)]
    fn quiesce_moves<const PV: bool>(&mut self, node: &mut Node, mut best_value: Value) -> Value {
        let (position, ply) = (node.position, node.ply);
        let hints = self.hints(node);
        let mut picker = Picker::noisy_moves(node.hash_move);
        picker.set_wants_quiets(node.in_check);
        let mut best = Move::NULL;
        let mut count = 0;
        while let Some(played) = picker.next(&hints, &self.experience.histories, self.params) {
            count += 1;
            if !is_loss(best_value)
                && self.prune_capture(node, &hints, played, count, &mut best_value)
            {
                continue;
            }
            self.table.prefetch_after(position, played);
            if !self.meter.take_node(self.experience) {
                return DRAW;
            }
            let mut child = *position;
            child.play(played);
            self.descend(position, ply, played, &child);
            let request = Request::full_window(ply + 1, 0, -node.beta, -node.alpha);
            let value = -self.search::<PV>(&child, request);
            self.ascend();
            if self.is_aborted() {
                return DRAW;
            }
            best_value = best_value.max(value);
            if value > node.alpha {
                (best, node.alpha) = (played, value);
                if PV {
                    self.stack.extend_variation(ply, played);
                }
                if value >= node.beta {
                    break;
                }
            }
            if !is_loss(best_value) {
                picker.set_wants_quiets(false);
            }
        }

        if node.in_check && count == 0 {
            return value::mated_in(ply);
        }
        let mut kind = Kind::Upper;
        if best_value >= node.beta {
            best_value = temper(best_value, node.beta, self.params.quiescence_kept_excess);
            kind = Kind::Lower;
        }
        self.store(node, 0, kind, best_value, best);
        best_value
    }

    /// Whether a move is too late, too small or too costly to matter. What it might have been worth
    /// goes into `best_value`, which must stay an upper bound.
    #[inline(always)]
    fn prune_capture(
        &self,
        node: &Node,
        hints: &Hints,
        played: Move,
        count: i32,
        best_value: &mut Value,
    ) -> bool {
        let (position, params) = (node.position, self.params);
        let role = position.role_at(played.from()).unwrap_or(Role::Pawn);
        let previous = self.stack.before(node.ply, 1).played;
        let is_forcing = hints.checks.is_check(role, played)
            || played.promotion().is_some()
            || previous != Move::NULL && previous.to() == played.to();
        let mut least_gain = -params.quiescence_exchange_loss;
        if !is_forcing && !node.in_check {
            if count > params.quiescence_move_limit {
                return true;
            }
            let hope = node.static_value + params.quiescence_futility_margin;
            let best_case = hope + self.victim_value(position, played);
            if best_case <= node.alpha {
                *best_value = best_case.min(value::MAX_EVALUATION).max(*best_value);
                return true;
            }
            if hope <= node.alpha {
                least_gain =
                    1 + (node.alpha - hope) * params.quiescence_gap_share / params.material_scale;
            }
        }
        !position.exchange_at_least(played, least_gain)
    }
}
