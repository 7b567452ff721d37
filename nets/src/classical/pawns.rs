//! Pawn structure and passed pawns.

use engine_core::{Bitboard, Color, Position, Role, Square};

use super::tapered::Tapered;

const ISOLATED: Tapered = Tapered(9, 12);
const DOUBLED: Tapered = Tapered(9, 22);
const BACKWARD: Tapered = Tapered(7, 9);
/// A passed pawn that the king cannot catch, with no piece to help it.
const UNSTOPPABLE: Tapered = Tapered(0, 450);

/// The squares one step ahead, as `side` moves.
pub fn advanced(squares: Bitboard, side: Color) -> Bitboard {
    Bitboard(side.fold_wb(squares.0 << 8, squares.0 >> 8))
}

/// The squares to the left and right.
pub fn beside(squares: Bitboard) -> Bitboard {
    const A_FILE: u64 = u64::MAX / 255;
    Bitboard((squares.0 & !A_FILE) >> 1 | (squares.0 << 1) & !A_FILE)
}

/// Every square further up the same files, as `side` moves.
pub fn ahead(squares: Bitboard, side: Color) -> Bitboard {
    let fill = |span: u64, shift: u32| span | side.fold_wb(span << shift, span >> shift);
    Bitboard(
        [8, 16, 32]
            .into_iter()
            .fold(advanced(squares, side).0, fill),
    )
}

pub fn attacks(position: &Position, side: Color) -> Bitboard {
    beside(advanced(position.pieces(side, Role::Pawn), side))
}

/// The rank from 0 to 7, counted from `side`'s own edge.
pub fn relative_rank(square: Square, side: Color) -> i32 {
    side.relative_rank(square.rank()) as i32
}

pub fn passed(position: &Position, us: Color) -> Bitboard {
    let ours = position.pieces(us, Role::Pawn);
    let faced = ahead(position.pieces(!us, Role::Pawn), !us);
    ours & !(faced | beside(faced) | ahead(ours, !us))
}

pub fn score(position: &Position, us: Color, enemy_attacks: Bitboard) -> Tapered {
    let ours = position.pieces(us, Role::Pawn);
    let supportable = beside(ours | ahead(ours, us));
    let isolated = ours & !(supportable | beside(ahead(ours, !us)));
    let held_back = advanced(attacks(position, !us), !us);

    let mut score = Tapered::default();
    score -= ISOLATED * isolated.count();
    score -= DOUBLED * (ours & ahead(ours, us)).count();
    score -= BACKWARD * (ours & held_back & !supportable & !isolated).count();
    for pawn in ours & (beside(ours) | attacks(position, us)) {
        let advance = relative_rank(pawn, us) - 1;
        score += Tapered(4 + advance * advance * 3 / 2, 2 + advance * advance * 3 / 2);
    }
    for pawn in passed(position, us) {
        score += passed_pawn(position, us, pawn, enemy_attacks);
    }
    score
}

fn passed_pawn(position: &Position, us: Color, pawn: Square, enemy_attacks: Bitboard) -> Tapered {
    let advance = relative_rank(pawn, us) - 1;
    let urgency = advance * (advance - 1) / 2;
    let mut score = Tapered(2 + 7 * urgency, 10 + 9 * urgency);

    let path = ahead(pawn.into(), us);
    let stop = pawn.offset(us.fold_wb(8, -8)).unwrap_or(pawn);
    let steps = |side| position.king(side).distance(stop).min(5) as i32;
    score.1 += urgency * (5 * steps(!us) - 3 * steps(us)) * 2 / 3;
    if !(position.occupied() | enemy_attacks).contains(stop) {
        let clear = path.is_disjoint(enemy_attacks | position.by_color(!us));
        score += Tapered(2 * urgency, 5 * urgency) * (1 + usize::from(clear));
    }

    let king_and_pawns = position.by_role(Role::King) | position.by_role(Role::Pawn);
    if position.by_color(!us).is_subset(king_and_pawns) && path.is_disjoint(position.occupied()) {
        let goal = Square::from_coords(pawn.file(), (!us).backrank());
        let pawn_moves = pawn.distance(goal).min(5) + u32::from(position.turn() != us);
        if position.king(!us).distance(goal) > pawn_moves {
            score += UNSTOPPABLE;
        }
    }
    score
}
