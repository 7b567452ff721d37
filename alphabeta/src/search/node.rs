//! The facts about one node and one move that the rules read.

use engine_core::value::{self, Value};
use engine_core::{Move, Position, Role};

use crate::table::{Entry, Table};

/// What a parent asks of a node.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub ply: usize,
    pub depth: i32,
    pub alpha: Value,
    pub beta: Value,
    /// Whether the node is expected to fail high.
    pub is_cut: bool,
    /// The move to leave out, in a singular search. Otherwise null.
    pub excluded: Move,
}

impl Request {
    #[inline(always)]
    pub fn full_window(ply: usize, depth: i32, alpha: Value, beta: Value) -> Self {
        Self {
            ply,
            depth,
            alpha,
            beta,
            is_cut: false,
            excluded: Move::NULL,
        }
    }

    /// Asks only whether the value is at least `beta`.
    #[inline(always)]
    pub fn zero_window(ply: usize, depth: i32, beta: Value, is_cut: bool) -> Self {
        Self {
            is_cut,
            ..Self::full_window(ply, depth, beta - 1, beta)
        }
    }
}

pub(crate) struct Node<'p> {
    pub position: &'p Position,
    pub key: u64,
    pub ply: usize,
    pub depth: i32,
    pub alpha: Value,
    pub beta: Value,
    pub is_pv: bool,
    pub is_cut: bool,
    pub in_check: bool,
    pub excluded: Move,
    /// What the table held, blank after a miss.
    pub entry: Entry,
    /// Whether the position is, or has been, on a principal variation.
    pub was_pv: bool,
    /// The entry's move if it is legal, otherwise null.
    pub hash_move: Move,
    pub hash_move_is_noisy: bool,
    /// The evaluator's score. `None` in check, where the next four mean nothing.
    pub evaluation: Option<Value>,
    /// What the correction histories added to it.
    pub correction: Value,
    /// The damped and corrected score.
    pub static_value: Value,
    /// That score, or the entry's value where it is known to be closer.
    pub estimate: Value,
    /// Whether the static score has risen since this side's previous move.
    pub improving: bool,
    /// Whether the host has advice on this position.
    pub is_advised: bool,
}

impl<'p> Node<'p> {
    #[inline(always)]
    pub fn new(position: &'p Position, request: Request, is_pv: bool) -> Self {
        Self {
            position,
            key: Table::key(position),
            ply: request.ply,
            depth: request.depth.min(value::MAX_PLY as i32),
            alpha: request.alpha,
            beta: request.beta,
            is_pv,
            is_cut: request.is_cut,
            in_check: position.is_check(),
            excluded: request.excluded,
            entry: Entry::BLANK,
            was_pv: is_pv,
            hash_move: Move::NULL,
            hash_move_is_noisy: false,
            evaluation: None,
            correction: 0,
            static_value: -value::INFINITE,
            estimate: -value::INFINITE,
            improving: false,
            is_advised: false,
        }
    }

    #[inline(always)]
    pub fn is_singular_search(&self) -> bool {
        self.excluded != Move::NULL
    }

    /// Whether the side to move has more than king and pawns, which makes zugzwang rare.
    #[inline(always)]
    pub fn has_pieces(&self) -> bool {
        let position = self.position;
        let pawns_and_kings = position.by_role(Role::Pawn) | position.by_role(Role::King);
        (position.by_color(position.turn()) & !pawns_and_kings).any()
    }
}

/// A move whose turn has come.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub played: Move,
    /// Its place in the node's order, from 1.
    pub count: i32,
    pub is_noisy: bool,
    pub gives_check: bool,
    pub is_discovered_check: bool,
    pub history: i32,
    /// What depth and order alone would reduce it by, in 1024ths of a ply.
    pub base_reduction: i32,
}

#[inline(always)]
pub(crate) fn is_win(value: Value) -> bool {
    value > value::MAX_EVALUATION
}

#[inline(always)]
pub(crate) fn is_loss(value: Value) -> bool {
    value < -value::MAX_EVALUATION
}

/// Draws an unproven fail-high value towards `beta`, keeping so many 16ths of its excess.
#[inline(always)]
pub(crate) fn temper(value: Value, beta: Value, kept: i32) -> Value {
    if value::is_decisive(value) || value::is_decisive(beta) {
        value
    } else {
        beta + (value - beta) * kept / 16
    }
}
