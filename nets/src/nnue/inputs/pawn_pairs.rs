//! Pawn-pair inputs: one for each two pawns, of either side, on the same or neighbouring files.

use engine_core::{Bitboard, Role, Square};

use super::{RelationList, View};
use crate::nnue::board::Board;

/// The squares on which a pawn can stand.
const PAWN_SQUARES: usize = 48;

/// Lists, for each view, the pairs on `board` that have a pawn on one of the `changed` squares.
/// They are numbered from `first`.
#[inline(always)]
pub fn list<const SIDES: usize>(
    first: u32,
    views: [View; SIDES],
    board: &Board,
    changed: Bitboard,
    lists: &mut [RelationList; SIDES],
) {
    let mut unpaired = board.by_role(Role::Pawn);
    for pawn in changed & unpaired {
        unpaired.toggle(pawn);
        for partner in unpaired & nearby_files(pawn) {
            for (view, list) in views.into_iter().zip(&mut *lists) {
                let (one, other) = (number(view, board, pawn), number(view, board, partner));
                let (low, high) = (one.min(other), one.max(other));
                list.push(first + (high * (high - 1) / 2 + low) as u32);
            }
        }
    }
}

/// A square's file and those beside it.
#[inline(always)]
fn nearby_files(square: Square) -> Bitboard {
    let first_rank = (0b111 << (square as u32 % 8) >> 1) & 0xff;
    Bitboard(first_rank * 0x0101_0101_0101_0101)
}

/// The side's own pawns come first, from the second rank up.
#[inline(always)]
fn number(view: View, board: &Board, pawn: Square) -> usize {
    PAWN_SQUARES * board.man_at(pawn).enmity(view.side) + view.square_in_relations(pawn) - 8
}
