//! Hash keys, generated at compile time.

use shakmaty::{Bitboard, Piece, Square};

const PIECE_KEYS: usize = 12 * 64;
static KEYS: [u64; PIECE_KEYS + 64 + 8] = {
    let mut keys = [0; PIECE_KEYS + 64 + 8];
    let mut index = 0;
    while index < keys.len() {
        keys[index] = splitmix(index as u64 + 2);
        index += 1;
    }
    keys
};

pub(super) const TURN: u64 = splitmix(1);

const fn splitmix(counter: u64) -> u64 {
    let mut bits = counter.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

#[inline]
pub(super) fn piece(piece: Piece, square: Square) -> u64 {
    KEYS[((piece.role as usize - 1) * 2 + piece.color as usize) * 64 + square as usize]
}

#[inline]
pub(super) fn castling(rooks: Bitboard) -> u64 {
    let keys = rooks
        .into_iter()
        .map(|rook| KEYS[PIECE_KEYS + rook as usize]);
    keys.fold(0, |all, key| all ^ key)
}

#[inline]
pub(super) fn en_passant(square: Square) -> u64 {
    KEYS[PIECE_KEYS + 64 + square.file() as usize]
}
