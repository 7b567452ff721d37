//! The king's pawn shelter and the attack on it.

use engine_core::shakmaty::attacks;
use engine_core::{Bitboard, Color, Position, Role};

use super::activity::Activity;
use super::pawns;
use super::tapered::Tapered;

const NO_ADJACENT_SHIELD: i32 = 8;
const NO_NEAR_SHIELD: i32 = 10;
const NO_SHIELD: i32 = 9;
const STORMING_PAWN: i32 = 7;

// These are in units of danger, whose square is the penalty.
const PER_ATTACKER: i32 = 3;
const PER_ATTACK: i32 = 2;
const PER_WEAK_SQUARE: i32 = 3;
const SAFE_CHECK: i32 = 8;
const WITHOUT_QUEEN: i32 = 14;
const MOST_DANGER: i32 = 60;

/// Never positive.
pub fn score(position: &Position, us: Color, ours: &Activity, theirs: &Activity) -> Tapered {
    let exposure = exposure(position, us);
    let danger = (danger(position, us, ours, theirs) + exposure / 10).clamp(0, MOST_DANGER);
    Tapered(-exposure - danger * danger / 7, -danger)
}

/// What is missing from the pawn cover on the king's file and those beside it.
fn exposure(position: &Position, us: Color) -> i32 {
    let king = Bitboard::from_square(position.king(us));
    let own_pawns = position.pieces(us, Role::Pawn);
    let mut exposure = 0;
    for base in king | pawns::beside(king) {
        let first = pawns::advanced(base.into(), us);
        let second = pawns::advanced(first, us);
        let lacks = |squares: Bitboard| i32::from(own_pawns.is_disjoint(squares.with(base)));
        let storm = second | pawns::advanced(second, us);
        exposure += NO_ADJACENT_SHIELD * lacks(first)
            + NO_NEAR_SHIELD * lacks(first | second)
            + NO_SHIELD * lacks(pawns::ahead(base.into(), us))
            + STORMING_PAWN * i32::from(storm.intersects(position.pieces(!us, Role::Pawn)));
    }
    exposure
}

fn danger(position: &Position, us: Color, ours: &Activity, theirs: &Activity) -> i32 {
    let king = position.king(us);
    let weak = attacks::king_attacks(king) & theirs.attacked & !ours.attacked_twice;
    let safe = !position.by_color(!us) & (!ours.attacked | weak & theirs.attacked_twice);
    let safe_checks = [Role::Knight, Role::Bishop, Role::Rook, Role::Queen]
        .into_iter()
        .filter(|&role| {
            let checking_squares = attacks::attacks(king, role.of(us), position.occupied());
            checking_squares.intersects(safe & theirs.attacked_by(role))
        });
    PER_ATTACKER * theirs.king_attackers
        + PER_ATTACK * theirs.king_attacks
        + PER_WEAK_SQUARE * weak.count() as i32
        + SAFE_CHECK * safe_checks.count() as i32
        - WITHOUT_QUEEN * i32::from(position.pieces(!us, Role::Queen).is_empty())
}
