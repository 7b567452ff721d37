//! The way round that a net sees the board.

use std::cmp::Ordering;

use engine_core::{Bitboard, Position, Role, Square};

/// A symmetry of the board. Its parts are applied in the order of the fields.
#[derive(Clone, Copy)]
pub struct View {
    flip_files: bool,
    flip_ranks: bool,
    /// About the diagonal from h1 to a8.
    transpose: bool,
}

impl View {
    /// The side to move plays up the board.
    pub fn of_mover(position: &Position) -> Self {
        Self {
            flip_files: false,
            flip_ranks: position.turn().is_black(),
            transpose: false,
        }
    }

    /// Its king also stands as near the triangle e1-h1-e4 as the rules' symmetries allow.
    pub fn canonical(position: &Position) -> Self {
        let mut view = Self::of_mover(position);
        if position.castling_rooks().any() {
            return view;
        }
        let king = position.king(position.turn());
        view.flip_files = king.file().to_u32() < 4;
        if position.by_role(Role::Pawn).any() {
            return view;
        }
        view.flip_ranks = king.rank().to_u32() >= 4;
        let king = view.square(king);
        view.transpose = match (king.file().to_u32() + king.rank().to_u32()).cmp(&7) {
            Ordering::Equal => view.transposing_sorts_lower(position),
            side => side.is_gt(),
        };
        view
    }

    fn transposing_sorts_lower(self, position: &Position) -> bool {
        let sides = [position.occupied(), position.by_color(position.turn())];
        let roles = [
            Role::King,
            Role::Queen,
            Role::Rook,
            Role::Knight,
            Role::Bishop,
        ];
        let sets = sides
            .into_iter()
            .chain(roles.map(|role| position.by_role(role)));
        let seen = sets.map(|squares| self.squares(squares));
        seen.clone()
            .map(|squares| squares.flip_anti_diagonal().0)
            .lt(seen.map(|squares| squares.0))
    }

    pub fn squares(self, mut squares: Bitboard) -> Bitboard {
        if self.flip_files {
            squares = squares.flip_horizontal();
        }
        if self.flip_ranks {
            squares = squares.flip_vertical();
        }
        if self.transpose {
            squares = squares.flip_anti_diagonal();
        }
        squares
    }

    pub fn square(self, square: Square) -> Square {
        let flips = u32::from(self.flip_files) * 7 + u32::from(self.flip_ranks) * 56;
        let square = Square::new(square.to_u32() ^ flips);
        if self.transpose {
            square.flip_anti_diagonal()
        } else {
            square
        }
    }
}
