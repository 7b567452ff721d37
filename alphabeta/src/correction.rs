//! Correction histories: how far searches have differed from the static score in like positions.

use bytemuck::{Pod, Zeroable};
use engine_core::{Color, Position, Role, Value, prefetch};

use crate::Params;
use crate::ordering::{Continuations, NO_MOVE, PIECE_SQUARES, nudge};
use crate::table::SCRAMBLE;

const LIMIT: i32 = 1024;
const KEY_BITS: u32 = 14;
const KEYS: usize = 1 << KEY_BITS;
const PAIRS: usize = (PIECE_SQUARES + 1) * (PIECE_SQUARES + 1);

/// Where each table starts. The first four have a counter for each key and side to move.
const PAWNS: usize = 0;
const WHITE_PIECES: usize = 2 * KEYS;
const BLACK_PIECES: usize = 4 * KEYS;
const MINORS: usize = 6 * KEYS;
const MOVE_PAIRS: usize = 8 * KEYS;
const DISTANT_PAIRS: usize = MOVE_PAIRS + PAIRS;
const END: usize = DISTANT_PAIRS + PAIRS;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Corrections([i16; END]);

impl Corrections {
    /// What to add to the static score.
    #[inline(always)]
    pub fn estimate(&self, position: &Position, rows: &Continuations, params: &Params) -> Value {
        let [pawns, white, black, minors, pair, distant] = indices(position, rows);
        let counter = |index: usize| i32::from(self.0[index]);
        (counter(pawns) * params.correction_pawn_weight
            + (counter(white) + counter(black)) * params.correction_piece_weight
            + counter(minors) * params.correction_minor_weight
            + counter(pair) * params.correction_move_weight
            + counter(distant) * params.correction_distant_weight)
            / 1024
    }

    #[inline(always)]
    pub fn update(&mut self, position: &Position, rows: &Continuations, bonus: i32) {
        for index in indices(position, rows) {
            nudge::<LIMIT>(&mut self.0[index], bonus);
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, position: &Position, rows: &Continuations) {
        for index in indices(position, rows) {
            prefetch(&self.0[index]);
        }
    }
}

#[inline(always)]
fn indices(position: &Position, rows: &Continuations) -> [usize; 6] {
    let slot = |key: u64| (key >> (64 - KEY_BITS)) as usize * 2 + position.turn() as usize;
    let minors = position.by_role(Role::Knight)
        | position.by_role(Role::Bishop)
        | position.by_role(Role::King);
    let white_minors = minors & position.by_color(Color::White);
    let minor_key = minors.0.wrapping_mul(SCRAMBLE).rotate_left(32) ^ white_minors.0;
    let landing = |row: usize| match row {
        NO_MOVE => PIECE_SQUARES,
        _ => row % PIECE_SQUARES,
    };
    [
        PAWNS + slot(position.pawn_key()),
        WHITE_PIECES + slot(position.piece_key(Color::White)),
        BLACK_PIECES + slot(position.piece_key(Color::Black)),
        MINORS + slot(minor_key.wrapping_mul(SCRAMBLE)),
        MOVE_PAIRS + landing(rows[1]) * (PIECE_SQUARES + 1) + landing(rows[0]),
        DISTANT_PAIRS + landing(rows[2]) * (PIECE_SQUARES + 1) + landing(rows[0]),
    ]
}
