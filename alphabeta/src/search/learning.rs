//! What the histories learn from a node's result.

use arrayvec::ArrayVec;
use engine_core::Move;
use engine_core::value::{self, Value};

use super::{Negamax, Node};
use crate::isa::Isa;
use crate::ordering::{Hints, Histories, PIECE_SQUARES, Threats, piece_square};

/// The first moves of a node that were searched and did not raise alpha.
pub(crate) type Failures = ArrayVec<Move, 32>;

impl<I: Isa> Negamax<'_, I> {
    #[inline(always)]
    fn bonus(&self, depth: i32) -> i32 {
        let params = self.params;
        (params.history_bonus_slope * depth - params.history_bonus_offset)
            .min(params.history_bonus_limit)
    }

    #[inline(always)]
    fn malus(&self, depth: i32) -> i32 {
        let params = self.params;
        -(params.history_malus_slope * depth - params.history_malus_offset)
            .min(params.history_malus_limit)
    }

    /// Rewards the best move, and penalises those that were tried in vain.
    #[inline(always)]
    pub fn learn_best_move(&mut self, node: &Node, hints: &Hints, best: Move, failed: &Failures) {
        let position = node.position;
        let params = self.params;
        let bonus =
            self.bonus(node.depth) + i32::from(best == node.hash_move) * params.history_hash_bonus;
        let malus = self.malus(node.depth);
        let best_is_quiet = !position.is_noisy(best);
        if best_is_quiet {
            self.stack.at(node.ply).killer = best;
            self.update_quiet(node, &hints.threats, best, bonus);
        } else {
            self.update_noisy(node, &hints.threats, best, bonus);
        }
        for &failure in failed {
            if position.is_noisy(failure) {
                self.update_noisy(node, &hints.threats, failure, malus);
            } else if best_is_quiet {
                self.update_quiet(node, &hints.threats, failure, malus);
            }
        }
        self.learn_refutation(node);
    }

    /// A stored cutoff teaches what the search behind it would have.
    #[inline(always)]
    pub fn learn_hash_cutoff(&mut self, node: &Node, threats: &Threats) {
        if node.entry.value < node.beta || node.hash_move == Move::NULL {
            return;
        }
        if !node.hash_move_is_noisy {
            self.update_quiet(node, threats, node.hash_move, self.bonus(node.depth));
        }
        self.learn_refutation(node);
    }

    /// Penalises the opponent's last move if it was quiet, came early, and has been refuted.
    #[inline(always)]
    fn learn_refutation(&mut self, node: &Node) {
        let previous = self.stack.before(node.ply, 1);
        if previous.butterfly.is_some()
            && i32::from(previous.move_count) <= self.params.history_refuted_count
        {
            let malus = self.malus(node.depth + 1) * self.params.history_refuted_share / 16;
            self.update_previous_continuations(node.ply, malus);
        }
    }

    /// Rewards the opponent's last move, to which no answer was found: a quiet one the more, the
    /// less that was expected.
    #[inline(always)]
    pub fn learn_fail_low(&mut self, node: &Node, best_value: Value) {
        let previous = *self.stack.before(node.ply, 1);
        if let Some(noisy) = previous.noisy {
            let counter = &mut self.experience.histories.noisy[usize::from(noisy)];
            Histories::update(counter, self.params.history_held_capture_bonus);
        }
        let Some(butterfly) = previous.butterfly else {
            return;
        };
        let margin = self.params.history_surprise_margin;
        let surprises = i32::from(node.is_cut || node.is_pv)
            + i32::from(i32::from(previous.move_count) > self.params.history_surprise_count)
            + i32::from(!node.in_check && best_value < node.static_value - margin)
            + i32::from(
                previous
                    .static_value
                    .is_some_and(|theirs| -best_value > theirs + margin),
            );
        let bonus = self.bonus(node.depth) * surprises * self.params.history_fail_low_share / 16;
        Histories::update(
            &mut self.experience.histories.butterfly[usize::from(butterfly)],
            bonus,
        );
        self.update_previous_continuations(node.ply, bonus);
    }

    /// Credits the opponent's last quiet move with what it did to the static score.
    #[inline(always)]
    pub fn learn_swing(&mut self, node: &Node) {
        let butterfly = self.stack.before(node.ply, 1).butterfly;
        if let (Some(butterfly), Some(swing)) = (butterfly, self.swing(node)) {
            let params = self.params;
            let gain = (params.history_swing_tempo - swing)
                .clamp(-params.history_swing_limit, params.history_swing_limit);
            let counter = &mut self.experience.histories.butterfly[usize::from(butterfly)];
            Histories::update(counter, gain * params.history_swing_weight);
        }
    }

    /// Credits the quiet move being searched, which a reduced search favoured, with how the full
    /// search went.
    #[inline(always)]
    pub fn learn_re_search(&mut self, node: &Node, held: bool) {
        let bonus = if held {
            self.bonus(node.depth)
        } else {
            self.malus(node.depth) / 2
        };
        self.update_previous_continuations(node.ply + 1, bonus);
    }

    /// Moves the corrections towards the result, if it shows that the static score was off.
    #[inline(always)]
    pub fn learn_correction(&mut self, node: &Node, best: Move, best_value: Value) {
        let has_best = best != Move::NULL;
        let error = best_value - node.static_value;
        let is_evidence = if error > 0 {
            has_best
        } else {
            best_value < node.beta
        };
        // Searches with no contempt read the corrections too.
        let is_objective = |value| self.contempt.spares(node.position, value);
        if node.in_check
            || !is_evidence
            || !(is_objective(best_value) && is_objective(node.static_value))
            || value::is_decisive(best_value)
            || has_best && node.position.is_noisy(best)
        {
            return;
        }
        let rate = match has_best {
            true => self.params.correction_rate,
            false => self.params.correction_fail_low_rate,
        };
        let bonus = error * node.depth * rate / 256;
        let rows = self.stack.continuations(node.ply);
        self.experience
            .corrections
            .update(node.position, &rows, bonus);
    }

    #[inline(always)]
    fn update_quiet(&mut self, node: &Node, threats: &Threats, quiet: Move, bonus: i32) {
        let position = node.position;
        let column = piece_square(position, quiet);
        let histories = &mut self.experience.histories;
        let butterfly = Histories::butterfly_index(position, threats.all, quiet);
        Histories::update(&mut histories.butterfly[butterfly], bonus);
        let pawn = &mut histories.pawn[Histories::pawn_index(position)][column];
        Histories::update(pawn, bonus * self.params.history_pawn_share / 16);
        let rows = self.stack.continuations(node.ply);
        let share = bonus * self.params.history_continuation_share / 16;
        histories.update_continuations(&rows, column, share);
    }

    #[inline(always)]
    fn update_noisy(&mut self, node: &Node, threats: &Threats, noisy: Move, bonus: i32) {
        let index = Histories::noisy_index(node.position, threats.all, noisy);
        Histories::update(&mut self.experience.histories.noisy[index], bonus);
    }

    /// Updates the continuations of the move that led to `ply`.
    #[inline(always)]
    fn update_previous_continuations(&mut self, ply: usize, bonus: i32) {
        let column = usize::from(self.stack.before(ply, 1).row) % PIECE_SQUARES;
        let rows = self.stack.continuations(ply.wrapping_sub(1));
        let share = bonus * self.params.history_continuation_share / 16;
        self.experience
            .histories
            .update_continuations(&rows, column, share);
    }
}
