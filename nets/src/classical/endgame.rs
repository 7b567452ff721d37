//! Mating a bare king, and endings in which a lead is hard to convert.

use engine_core::shakmaty::{File, attacks};
use engine_core::{Bitboard, Color, Position, Role, Square};

use super::pawns;
use super::placement::{has_bishop_pair, inwardness, material};

/// What [`winning_chances`] gives an ordinary position.
pub const FULL_CHANCES: i32 = 64;
/// Makes trading down to a forced mate attractive.
const FORCED_MATE: i32 = 600;

/// The score when `weak` has a bare king and the other's pieces can force mate. It rises as
/// that king is confined, approached and driven to a corner where it can be mated.
pub fn against_bare_king(position: &Position, weak: Color) -> Option<i32> {
    let (strong, target) = (!weak, position.king(weak));
    let has = |role| position.by_role(role).any();
    let has_easy_mate = has(Role::Queen) || has(Role::Rook) || has_bishop_pair(position, strong);
    let cornering = if has_easy_mate {
        20 * (6 - inwardness(target.file() as i32) - inwardness(target.rank() as i32))
    } else if has(Role::Bishop) && has(Role::Knight) {
        50 * nearness_to_bishop_corner(position, target)
    } else {
        return None;
    };

    let room = room(position, weak);
    if room == 1 && position.turn() == weak && !position.is_check() {
        // Stalemate.
        return Some(0);
    }
    let men = |role| material(role).1 * position.by_role(role).count() as i32;
    let pawn_progress = position.by_role(Role::Pawn).into_iter();
    let pawn_progress = pawn_progress.map(|pawn| 10 * pawns::relative_rank(pawn, strong));
    let knights_away = position.by_role(Role::Knight).into_iter();
    let knights_away = knights_away.map(|knight| 2 * walk(knight, target));
    let score = FORCED_MATE + Role::ALL.into_iter().map(men).sum::<i32>() + cornering
        - 10 * walk(position.king(strong), target)
        - 2 * room
        - knights_away.sum::<i32>()
        + pawn_progress.sum::<i32>();
    Some(if position.turn() == strong {
        score
    } else {
        -score
    })
}

/// How free a bare king still is: near 0 when it is cornered, and about 1 when it roams the centre.
pub(crate) fn freedom(position: &Position, weak: Color) -> f32 {
    let king = position.king(weak);
    let inward = inwardness(king.file() as i32) + inwardness(king.rank() as i32);
    let steps = walk(position.king(!weak), king) + steps_from_post(position, weak);
    (10 * inward + 5 * steps + room(position, weak)) as f32 / 150.0
}

/// How far the mating king is from c3, or its like by the corner that is nearest to the bare king.
/// Without that aim, the tree shuffles two bishops round a king that is shut in at the edge.
pub(crate) fn steps_from_post(position: &Position, weak: Color) -> i32 {
    let bare = position.king(weak);
    let inset = |line: u32| if line < 4 { 2 } else { 5 };
    let post = Square::new(inset(bare.file() as u32) + 8 * inset(bare.rank() as u32));
    walk(position.king(!weak), post)
}

/// Files plus ranks between two squares.
fn walk(from: Square, to: Square) -> i32 {
    (from.file().distance(to.file()) + from.rank().distance(to.rank())) as i32
}

/// From 0 on the diagonal between the wrong corners to 7 in a corner of the bishop's colour.
fn nearness_to_bishop_corner(position: &Position, king: Square) -> i32 {
    let bishops = position.by_role(Role::Bishop);
    let corner = match bishops.intersects(Bitboard::DARK_SQUARES) {
        true => Square::A1,
        false => Square::H1,
    };
    (walk(king, corner) - 7).abs()
}

/// How many squares a bare king could walk to if nothing else moved, its own included.
fn room(position: &Position, weak: Color) -> i32 {
    let men = position.by_color(!weak);
    let reach = |square| Some(attacks::attacks(square, position.piece_at(square)?, men));
    let open = (men.into_iter().filter_map(reach)).fold(Bitboard::FULL, |open, hit| open & !hit);
    let mut region = position.by_color(weak);
    loop {
        let row = region | pawns::beside(region);
        let grown = region | open & (row | Bitboard(row.0 << 8 | row.0 >> 8));
        if grown == region {
            return region.count() as i32;
        }
        region = grown;
    }
}

/// The share of its lead that `leader` can expect to convert, out of [`FULL_CHANCES`].
pub fn winning_chances(position: &Position, leader: Color) -> i32 {
    let (ours, theirs) = (force(position, leader), force(position, !leader));
    let pawn_count = position.pieces(leader, Role::Pawn).count() as i32;
    if pawn_count == 0 {
        let two_knights = ours == 6 && position.pieces(leader, Role::Knight).more_than_one();
        return match (ours, ours - theirs) {
            (..=3, _) => 0,
            _ if two_knights => 2,
            (_, ..=3) => 8,
            _ => FULL_CHANCES,
        };
    }
    if ours <= 3 && holds_the_corner(position, leader) {
        return 2;
    }
    if ours == 0 && theirs == 0 && blocks_the_only_pawn(position, leader) {
        return 6;
    }
    let chances = match has_opposite_bishops(position) {
        true if ours == 3 && theirs == 3 => 16 + 6 * pawns::passed(position, leader).count() as i32,
        true => 34 + 4 * pawn_count,
        false if ours > theirs + 2 || theirs == 0 => FULL_CHANCES,
        false => 34 + 7 * pawn_count,
    };
    chances.min(FULL_CHANCES)
}

/// A side's pieces by the usual count in pawns.
fn force(position: &Position, side: Color) -> i32 {
    let count = |role| position.pieces(side, role).count() as i32;
    3 * (count(Role::Knight) + count(Role::Bishop)) + 5 * count(Role::Rook) + 9 * count(Role::Queen)
}

fn has_opposite_bishops(position: &Position) -> bool {
    let bishop = |side| position.pieces(side, Role::Bishop).single_square();
    (bishop(Color::White).zip(bishop(Color::Black)))
        .is_some_and(|(a, b)| a.is_dark() != b.is_dark())
}

/// Whether the leader has only rook pawns, and no minor piece that can drive the defending king
/// from their queening square.
fn holds_the_corner(position: &Position, leader: Color) -> bool {
    let own_pawns = position.pieces(leader, Role::Pawn);
    [File::A, File::H].into_iter().any(|file| {
        let corner = Square::from_coords(file, (!leader).backrank());
        let mut bishops = position.pieces(leader, Role::Bishop).into_iter();
        own_pawns.is_subset(Bitboard::from_file(file))
            && position.king(!leader).distance(corner) <= 1
            && position.pieces(leader, Role::Knight).is_empty()
            && bishops.all(|bishop| bishop.is_dark() != corner.is_dark())
    })
}

/// Whether the defending king stands in a lone pawn's path while the other king is not ahead of it.
fn blocks_the_only_pawn(position: &Position, leader: Color) -> bool {
    let rank = |square| pawns::relative_rank(square, leader);
    let only_pawn = position.by_role(Role::Pawn).single_square();
    only_pawn.is_some_and(|pawn| {
        pawns::ahead(pawn.into(), leader).contains(position.king(!leader))
            && rank(position.king(leader)) <= rank(pawn).min(4)
    })
}
