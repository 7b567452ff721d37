//! The reference's numbers for threats and pawn pairs.

use std::collections::HashMap;

use engine_core::shakmaty::attacks::attacks;
use engine_core::{Bitboard, Color, Piece, Role, Square};

use super::reference::Kind;

/// Counts through every threat in the file's order, and keeps those that are ever turned on.
pub fn number_threats(kind: Kind) -> HashMap<(Piece, Square, Piece, Square), usize> {
    let (known_targets, count) = match kind {
        Kind::Threats => (
            ["pnr", "pnbrqk", "pnbrk", "pnbrk", "pnbrqk", "pnbr"],
            79_856,
        ),
        Kind::PawnPairs => (["nr", "pnbrq", "pnbr", "pnbr", "pnbrq", ""], 59_808),
        _ => return HashMap::new(),
    };
    let men = Color::ALL.map(|color| Role::ALL.map(|role| role.of(color)));
    let mut all = Vec::new();
    for (&attacker, targets) in men.as_flattened().iter().zip(known_targets.iter().cycle()) {
        let is_known = |target: &&Piece| targets.contains(target.role.char());
        for &target in men.as_flattened().iter().filter(is_known) {
            let origins = match attacker.role {
                Role::Pawn => !Bitboard::BACKRANKS,
                _ => Bitboard::FULL,
            };
            for from in origins {
                let reach = attacks(from, attacker, Bitboard::EMPTY);
                all.extend(reach.into_iter().map(|to| (attacker, from, target, to)));
            }
        }
    }
    assert_eq!(all.len(), count);
    let numbered = all.into_iter().zip(0..);
    let is_used = |&((attacker, from, target, to), _): &((Piece, Square, Piece, Square), usize)| {
        attacker.role != target.role || from > to || attacker == target && target.role == Role::Pawn
    };
    numbered.filter(is_used).collect()
}

/// Likewise for the pairs of pawns, each with the later one first.
pub fn number_pawn_pairs(kind: Kind) -> HashMap<[(Piece, Square); 2], usize> {
    if kind != Kind::PawnPairs {
        return HashMap::new();
    }
    let squares = |color: Color| {
        (!Bitboard::BACKRANKS)
            .into_iter()
            .map(move |at| (color.pawn(), at))
    };
    let pawns = Vec::from_iter(Color::ALL.into_iter().flat_map(squares));
    let mut all = Vec::new();
    for (earlier, &pawn) in pawns.iter().enumerate() {
        all.extend(pawns[..earlier].iter().map(|&other| [pawn, other]));
    }
    assert_eq!(all.len(), 4_560);
    let numbered = all.into_iter().zip(59_808..);
    numbered
        .filter(|([(_, a), (_, b)], _)| a.file().distance(b.file()) <= 1)
        .collect()
}
