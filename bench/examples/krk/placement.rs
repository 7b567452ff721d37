//! Step 1: describe a position in as few cases as possible.
//!
//! With no pawns and no castling, turning or mirroring the board changes nothing. Keeping one of
//! each position's eight images leaves an eighth as much to solve and to learn.

use engine_core::shakmaty::Board;
use engine_core::{Color, Position, Role, Square};

/// A square for each of the three pieces, and the side to move.
pub const INPUTS: usize = 3 * 64 + 1;

/// A position with White's king and rook against Black's king.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Placement {
    /// Black's king, White's king, the rook.
    squares: [Square; 3],
    pub white_to_move: bool,
}

impl Placement {
    /// The image that stands for the position, or `None` once the rook is lost.
    pub fn of(position: &Position) -> Option<Self> {
        let squares = [
            position.king(Color::Black),
            position.king(Color::White),
            position.by_role(Role::Rook).first()?,
        ];
        Some(Self {
            squares: lowest_image(squares),
            white_to_move: position.turn().is_white(),
        })
    }

    /// One image of every way to put the pieces on different squares, legal or not.
    pub fn all() -> impl Iterator<Item = Self> {
        let triples =
            (0..64 * 64 * 64).map(|n| [n / 64 / 64, n / 64 % 64, n % 64].map(Square::new));
        triples
            .filter(|[a, b, c]| a != b && b != c && a != c)
            .filter(|&squares| squares == lowest_image(squares))
            .flat_map(|squares| {
                [true, false].map(|white_to_move| Self {
                    squares,
                    white_to_move,
                })
            })
    }

    /// What the net sees: a one on each piece's own board, and a one if White is to move.
    pub fn inputs(self) -> [f32; INPUTS] {
        let mut inputs = [0.0; INPUTS];
        for (piece, square) in self.squares.into_iter().enumerate() {
            inputs[64 * piece + usize::from(square)] = 1.0;
        }
        inputs[INPUTS - 1] = f32::from(self.white_to_move);
        inputs
    }

    pub fn fen(self) -> String {
        let pieces = [
            Color::Black.king(),
            Color::White.king(),
            Color::White.rook(),
        ];
        let board: Board = self.squares.into_iter().zip(pieces).collect();
        let turn = Color::from_white(self.white_to_move).char();
        format!("{board} {turn} - - 0 1")
    }
}

/// Black's king sorts first, so it ends up in the triangle a1-d1-d4.
fn lowest_image(squares: [Square; 3]) -> [Square; 3] {
    let mut lowest = squares;
    let mut image = squares;
    // Two mirrorings make a quarter turn, so four rounds pass through all eight images.
    for _ in 0..4 {
        let mirrored = image.map(Square::flip_diagonal);
        image = mirrored.map(Square::flip_vertical);
        lowest = lowest.min(mirrored).min(image);
    }
    lowest
}
