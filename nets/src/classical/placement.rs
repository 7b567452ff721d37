//! Material, and the worth of each square to each piece, generated from the board's geometry.

use engine_core::{Bitboard, Color, Position, Role, Square};

use super::tapered::Tapered;

const BISHOP_PAIR: Tapered = Tapered(28, 55);

/// By role and square, from White's view, material included.
static WORTH: [[Tapered; 64]; 6] = {
    let mut table = [[Tapered(0, 0); 64]; 6];
    let mut index = 0;
    while index < 6 * 64 {
        let (role, square) = (Role::ALL[index / 64], index as i32 % 64);
        let (base, bonus) = (material(role), square_bonus(role, square % 8, square / 8));
        table[index / 64][index % 64] = Tapered(base.0 + bonus.0, base.1 + bonus.1);
        index += 1;
    }
    table
};

pub const fn material(role: Role) -> Tapered {
    match role {
        Role::Pawn => Tapered(78, 108),
        Role::Knight => Tapered(335, 345),
        Role::Bishop => Tapered(345, 360),
        Role::Rook => Tapered(465, 610),
        Role::Queen => Tapered(1010, 1130),
        Role::King => Tapered(0, 0),
    }
}

const fn min(a: i32, b: i32) -> i32 {
    if a < b { a } else { b }
}

/// Steps from the nearer edge along a file or rank, from 0 to 3.
pub const fn inwardness(coordinate: i32) -> i32 {
    min(coordinate, 7 - coordinate)
}

const fn square_bonus(role: Role, file: i32, rank: i32) -> Tapered {
    let central_file = inwardness(file);
    let centrality = central_file + inwardness(rank) - 3;
    let at_home = (rank == 0) as i32;
    match role {
        Role::Pawn => {
            let advance = rank - 1;
            let space = central_file * central_file * min(advance, 2);
            Tapered(space + 2 * central_file + advance - 6, advance * advance)
        }
        Role::Knight => Tapered(8 * centrality + 4 * min(rank, 5) - 10, 8 * centrality),
        Role::Bishop => {
            let long_diagonal = (central_file == inwardness(rank)) as i32;
            let opening = 2 * centrality + 8 * long_diagonal - 10 * at_home;
            Tapered(opening, 4 * centrality)
        }
        Role::Rook => {
            let seventh = (rank == 6) as i32;
            Tapered(4 * central_file + 14 * seventh - 6, 2 * rank + 8 * seventh)
        }
        Role::Queen => Tapered(centrality - 2 * min(rank, 3) + 3, 7 * centrality + 2 * rank),
        Role::King => {
            let from_castled_file = (central_file - 1).abs();
            let opening = 30 - 16 * from_castled_file - 20 * min(rank, 4);
            Tapered(opening, 11 * centrality + 3 * min(rank, 5))
        }
    }
}

pub fn score(position: &Position, us: Color) -> Tapered {
    let flip = us.fold_wb(Square::A1, Square::A8) as usize;
    let mut score = Tapered::default();
    for (role, worth) in Role::ALL.into_iter().zip(&WORTH) {
        for square in position.pieces(us, role) {
            score += worth[square as usize ^ flip];
        }
    }
    if has_bishop_pair(position, us) {
        score += BISHOP_PAIR;
    }
    score
}

pub fn has_bishop_pair(position: &Position, side: Color) -> bool {
    let bishops = position.pieces(side, Role::Bishop);
    bishops.intersects(Bitboard::DARK_SQUARES) && bishops.intersects(Bitboard::LIGHT_SQUARES)
}
