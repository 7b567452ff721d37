//! The moves of a node of the main search.

use engine_core::value::{self, DRAW, Value};
use engine_core::{Move, Position, Role};

use super::learning::Failures;
use super::{Candidate, Negamax, Node, Request, is_loss, temper};
use crate::isa::Isa;
use crate::ordering::{Hints, Histories, Picker};
use crate::rules::{Limits, Singularity};
use crate::table::Kind;

impl<I: Isa> Negamax<'_, I> {
    #[inline(always)]
    pub fn search_moves<const PV: bool>(
        &mut self,
        node: &mut Node,
        hints: &Hints,
        limits: Limits,
    ) -> Value {
        let hash_extension = match self.singularity(node) {
            Singularity::Extend(plies) => plies,
            Singularity::Cutoff(value) => return value,
        };
        let (mut best, mut best_value) = (Move::NULL, limits.floor);
        let mut failed = Failures::new();
        let mut picker = Picker::all_moves(node.hash_move, self.stack.at(node.ply).killer);
        let mut count = 0;
        while let Some(played) = picker.next(hints, &self.experience.histories, self.params) {
            if played == node.excluded {
                continue;
            }
            count += 1;
            let candidate = self.candidate(node, hints, played, count);
            // Until some move avoids a loss, pruning could make the node look like a mate.
            if count > 1
                && !is_loss(best_value)
                && self.prune_move(node, &candidate, &mut picker, &mut best_value)
            {
                continue;
            }

            self.table.prefetch_after(node.position, played);
            let extension = if played == node.hash_move {
                hash_extension
            } else {
                0
            };
            let value = self.search_move::<PV>(node, hints, &candidate, extension, best_value);
            if self.is_aborted() {
                return DRAW;
            }
            best_value = best_value.max(value);
            if value <= node.alpha {
                let _ = failed.try_push(played);
                continue;
            }
            best = played;
            if PV {
                self.stack.extend_variation(node.ply, played);
            }
            if !PV || value >= node.beta {
                let frame = self.stack.at(node.ply);
                frame.cutoffs = frame.cutoffs.saturating_add(1);
                break;
            }
            node.alpha = value;
            node.depth -= self.alpha_raise_reduction(node);
        }

        if count == 0 {
            return match (node.is_singular_search(), node.in_check) {
                (true, _) => node.alpha,
                (false, true) => value::mated_in(node.ply),
                (false, false) => self.contempt.draw(node.position),
            };
        }
        if best == Move::NULL {
            self.learn_fail_low(node, best_value);
        } else {
            self.learn_best_move(node, hints, best, &failed);
        }
        self.conclude(node, best, best_value.min(limits.ceiling))
    }

    #[inline(always)]
    pub fn candidate(&self, node: &Node, hints: &Hints, played: Move, count: i32) -> Candidate {
        let position = node.position;
        let role = position.role_at(played.from()).unwrap_or(Role::Pawn);
        let is_noisy = position.is_noisy(played);
        let attacked = hints.threats.all;
        Candidate {
            played,
            count,
            is_noisy,
            gives_check: hints.checks.is_check(role, played),
            is_discovered_check: hints.checks.is_discovered(played),
            history: if is_noisy {
                self.experience
                    .histories
                    .noisy_score(position, attacked, played)
            } else {
                self.experience
                    .histories
                    .quiet_score(position, attacked, &hints.rows, played)
            },
            base_reduction: self.base_reduction(node, count, is_noisy),
        }
    }

    /// The rules that skip a move unsearched. What it might have been worth goes into
    /// `best_value`, which must stay an upper bound.
    #[inline(always)]
    fn prune_move(
        &self,
        node: &Node,
        candidate: &Candidate,
        picker: &mut Picker,
        best_value: &mut Value,
    ) -> bool {
        if !node.has_pieces() || candidate.gives_check && self.spares_check(node, candidate.played)
        {
            return false;
        }
        // A sacrifice comes late among the quiet moves. So to find one, all are generated, and
        // those from the limit on are pruned one by one.
        let seeks_sacrifice = self.seeks_sacrifice(node);
        if self.late_move_pruning(node, candidate) {
            if seeks_sacrifice && !candidate.is_noisy {
                return true;
            }
            picker.set_wants_quiets(seeks_sacrifice);
        }
        let depth = self.prospective_depth(node, candidate);
        if let Some(hope) = self.futility(node, candidate, depth) {
            *best_value = hope.max(*best_value);
            if !candidate.is_noisy && candidate.count > self.params.futility_last_count {
                picker.set_wants_quiets(seeks_sacrifice);
            }
            return true;
        }
        self.history_pruning(node, candidate) || self.exchange_pruning(node, candidate, depth)
    }

    /// Plays a move and searches it: a late one first with less depth, and any but a PV node's
    /// first with a zero window.
    #[inline(always)]
    pub fn search_move<const PV: bool>(
        &mut self,
        node: &Node,
        hints: &Hints,
        candidate: &Candidate,
        extension: i32,
        best_value: Value,
    ) -> Value {
        if !self.meter.take_node(self.experience) {
            return DRAW;
        }
        let (position, played) = (node.position, candidate.played);
        let mut child = *position;
        child.play(played);
        self.descend(position, node.ply, played, &child);
        let frame = self.stack.at(node.ply);
        frame.move_count = candidate.count as u8;
        let attacked = hints.threats.all;
        if candidate.is_noisy {
            frame.noisy = Some(Histories::noisy_index(position, attacked, played) as u16);
        } else {
            frame.butterfly = Some(Histories::butterfly_index(position, attacked, played) as u16);
        }

        let mut depth = node.depth - 1 + extension;
        let mut value = value::INFINITE;
        if candidate.count > 1 && node.depth > 1 {
            value = self.search_late_move(node, candidate, &child, &mut depth, best_value);
        } else if !PV || candidate.count > 1 {
            value = self.scout(node, &child, depth, !node.is_cut);
        }
        if PV && value > node.alpha && !self.is_aborted() {
            // Quiescence would drop the rest of a line that the table knows to be deep.
            if played == node.hash_move
                && node.entry.depth > 1
                && node.ply < self.extension_horizon()
            {
                depth = depth.max(1);
            }
            let request = Request::full_window(node.ply + 1, depth, -node.beta, -node.alpha);
            value = -self.search::<true>(&child, request);
        }
        self.ascend();
        value
    }

    /// Asks whether the move that leads to `child` beats alpha.
    #[inline(always)]
    pub fn scout(&mut self, node: &Node, child: &Position, depth: i32, is_cut: bool) -> Value {
        let request = Request::zero_window(node.ply + 1, depth, -node.alpha, is_cut);
        -self.search::<false>(child, request)
    }

    /// Records a searched node, and returns its value.
    #[inline(always)]
    pub fn conclude(&mut self, node: &mut Node, best: Move, mut value: Value) -> Value {
        let kind = if value >= node.beta {
            if node.ply > 0 {
                value = temper(value, node.beta, 16 - 16 / (node.depth + 1));
            }
            Kind::Lower
        } else if best == Move::NULL {
            // The opponent's move held, so this position may yet join the principal variation.
            node.was_pv |= node.depth >= self.params.pv_inheritance_depth
                && self.stack.before(node.ply, 1).was_pv;
            Kind::Upper
        } else {
            Kind::Exact
        };
        if !node.is_singular_search() {
            self.store(node, node.depth, kind, value, best);
            self.learn_correction(node, best, value);
        }
        value
    }
}
