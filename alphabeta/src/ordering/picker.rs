//! Staged move generation: each kind of move is generated only if the earlier ones gave no cutoff.

use arrayvec::ArrayVec;
use engine_core::{Move, Position, Role, exchange_value};

use super::ranking::Ranking;
use super::{Checks, Continuations, Histories, Threats, attacking_posts, piece_square};
use crate::Params;

/// What the order of a node's moves depends on.
pub(crate) struct Hints<'a> {
    pub position: &'a Position,
    pub threats: Threats,
    pub checks: Checks,
    pub rows: Continuations,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    HashMove,
    GenerateNoisy,
    GoodNoisy,
    Killer,
    GenerateQuiet,
    Quiet,
    BadNoisy,
}

/// Yields each legal move once, the likeliest to cut off first.
pub(crate) struct Picker {
    stage: Stage,
    hash_move: Move,
    killer: Move,
    wants_quiets: bool,
    /// Whether captures that lose material wait until the end.
    defers_losses: bool,
    deferred_taken: usize,
    deferred: ArrayVec<Move, 128>,
    waiting: Ranking,
}

impl Picker {
    /// `hash_move` is legal or null. `killer` may be anything.
    #[inline(always)]
    pub fn all_moves(hash_move: Move, killer: Move) -> Self {
        Self {
            stage: Stage::HashMove,
            hash_move,
            killer,
            wants_quiets: true,
            defers_losses: true,
            deferred_taken: 0,
            deferred: ArrayVec::new(),
            waiting: Ranking::new(),
        }
    }

    /// The hash move and the noisy moves, leaving exchanges to the caller.
    #[inline(always)]
    pub fn noisy_moves(hash_move: Move) -> Self {
        let mut picker = Self::all_moves(hash_move, Move::NULL);
        picker.wants_quiets = false;
        picker.defers_losses = false;
        picker
    }

    #[inline(always)]
    pub fn set_wants_quiets(&mut self, wanted: bool) {
        self.wants_quiets = wanted;
    }

    #[inline(always)]
    pub fn next(&mut self, hints: &Hints, histories: &Histories, params: &Params) -> Option<Move> {
        let position = hints.position;
        if self.stage == Stage::HashMove {
            self.stage = Stage::GenerateNoisy;
            if self.hash_move != Move::NULL {
                return Some(self.hash_move);
            }
        }
        if self.stage == Stage::GenerateNoisy {
            self.stage = Stage::GoodNoisy;
            position.noisy_moves(
                #[inline(always)]
                |noisy| self.waiting.push(noisy),
            );
            self.rank_noisy(hints, histories, params);
        }
        if self.stage == Stage::GoodNoisy {
            while let Some((noisy, score)) = self.waiting.take_best() {
                if noisy == self.hash_move {
                    continue;
                }
                let allowed_loss = score * params.order_exchange_slack / 1024;
                if !self.defers_losses
                    || position.exchange_at_least(noisy, -allowed_loss)
                    || self.deferred.try_push(noisy).is_err()
                {
                    return Some(noisy);
                }
            }
            self.stage = Stage::Killer;
        }
        if !self.wants_quiets {
            self.stage = Stage::BadNoisy;
        }
        if self.stage == Stage::Killer {
            self.stage = Stage::GenerateQuiet;
            let killer = self.killer;
            if killer != self.hash_move && position.is_legal(killer) && !position.is_noisy(killer) {
                return Some(killer);
            }
            self.killer = Move::NULL;
        }
        if self.stage == Stage::GenerateQuiet {
            self.stage = Stage::Quiet;
            self.waiting.clear();
            position.quiet_moves(
                #[inline(always)]
                |quiet| self.waiting.push(quiet),
            );
            self.rank_quiets(hints, histories, params);
        }
        if self.stage == Stage::Quiet {
            while let Some((quiet, _)) = self.waiting.take_best() {
                if quiet != self.hash_move && quiet != self.killer {
                    return Some(quiet);
                }
            }
            self.stage = Stage::BadNoisy;
        }
        self.deferred_taken += 1;
        self.deferred.get(self.deferred_taken - 1).copied()
    }

    #[inline(always)]
    fn rank_noisy(&mut self, hints: &Hints, histories: &Histories, params: &Params) {
        let position = hints.position;
        self.waiting.rank(
            #[inline(always)]
            |noisy| {
                let victim = position.captured(noisy).map_or(0, exchange_value);
                let promotion = match noisy.promotion() {
                    None => 0,
                    Some(Role::Queen) => exchange_value(Role::Rook),
                    Some(_) => -exchange_value(Role::Queen),
                };
                (victim + promotion) * params.order_victim_weight
                    + histories.noisy_score(position, hints.threats.all, noisy)
            },
        );
    }

    #[inline(always)]
    fn rank_quiets(&mut self, hints: &Hints, histories: &Histories, params: &Params) {
        let position = hints.position;
        let attacked = hints.threats.all;
        let [one, two, four, six] = hints.rows;
        let rows = &histories.continuation;
        let (one, two, four, six) = (&rows[one], &rows[two], &rows[four], &rows[six]);
        let pawn = &histories.pawn[Histories::pawn_index(position)];
        let posts = attacking_posts(position);
        self.waiting.rank(
            #[inline(always)]
            |quiet| {
                let role = position.role_at(quiet.from()).unwrap_or(Role::Pawn);
                let column = piece_square(position, quiet);
                let butterfly = Histories::butterfly_index(position, attacked, quiet);
                let is_safe = !attacked.contains(quiet.to());
                let is_safe_check = hints.checks.is_direct(role, quiet) & is_safe;
                let is_safe_attack = posts[role as usize - 1].contains(quiet.to()) & is_safe;
                ((i32::from(histories.butterfly[butterfly]) * params.order_butterfly_weight) >> 4)
                    + i32::from(pawn[column])
                    + i32::from(one[column])
                    + i32::from(two[column])
                    + (i32::from(four[column]) + i32::from(six[column])) / 2
                    + hints.threats.escape(role, quiet) * params.order_escape_bonus
                    + i32::from(is_safe_check) * params.order_check_bonus
                    + i32::from(is_safe_attack) * params.order_attack_bonus
            },
        );
    }
}
