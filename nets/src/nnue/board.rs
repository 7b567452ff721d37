//! The placement of the men in four bit planes, which makes any two boards cheap to compare.

use engine_core::{Bitboard, Color, Piece, Position, Role, Square};

/// A piece or pawn: its role's number, plus 8 for White.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Man(usize);

impl From<Piece> for Man {
    fn from(piece: Piece) -> Self {
        Self(piece.role as usize + piece.color.fold_wb(8, 0))
    }
}

impl Man {
    pub const CODES: usize = 16;

    /// An index below [`Man::CODES`].
    #[inline(always)]
    pub fn code(self) -> usize {
        self.0
    }

    /// The man with `side` taken to be White.
    #[inline(always)]
    pub fn seen_by(self, side: Color) -> Self {
        Self(self.0 ^ side.fold_wb(0, 8))
    }

    /// From 0 for a pawn to 5 for a king.
    #[inline(always)]
    pub fn kind(self) -> usize {
        (self.0 & 7) - 1
    }

    #[inline(always)]
    pub fn color(self) -> Color {
        Color::from_white(self.0 >= 8)
    }

    /// 0 for one of `side`'s men and 1 for an enemy.
    #[inline(always)]
    pub fn enmity(self, side: Color) -> usize {
        usize::from(self.color() != side)
    }
}

/// Plane `n` holds bit `n` of each square's [`Man`]. The default is an empty board.
#[derive(Clone, Copy, Default)]
pub struct Board([u64; 4]);

impl Board {
    #[inline(always)]
    pub fn of(position: &Position) -> Self {
        let men = |role| position.by_role(role).0;
        Self([
            men(Role::Pawn) | men(Role::Bishop) | men(Role::Queen),
            men(Role::Knight) | men(Role::Bishop) | men(Role::King),
            men(Role::Rook) | men(Role::Queen) | men(Role::King),
            position.by_color(Color::White).0,
        ])
    }

    #[inline(always)]
    pub fn occupied(&self) -> Bitboard {
        Bitboard(self.0[0] | self.0[1] | self.0[2])
    }

    #[inline(always)]
    pub fn by_role(&self, role: Role) -> Bitboard {
        let matching = |bit: usize| match role as usize >> bit & 1 {
            0 => !self.0[bit],
            _ => self.0[bit],
        };
        Bitboard(matching(0) & matching(1) & matching(2))
    }

    #[inline(always)]
    pub fn by_color(&self, color: Color) -> Bitboard {
        self.occupied() & Bitboard(color.fold_wb(self.0[3], !self.0[3]))
    }

    #[inline(always)]
    pub fn king(&self, color: Color) -> Square {
        let kings = self.0[1] & self.0[2] & color.fold_wb(self.0[3], !self.0[3]);
        Square::new(kings.trailing_zeros() & 63)
    }

    /// The man on a square, which must be occupied.
    #[inline(always)]
    pub fn man_at(&self, square: Square) -> Man {
        let bit = |plane: usize| ((self.0[plane] >> square as u32 & 1) as usize) << plane;
        Man(bit(0) | bit(1) | bit(2) | bit(3))
    }

    /// The squares whose contents differ.
    #[inline(always)]
    pub fn differences(&self, other: &Self) -> Bitboard {
        let plane = |index: usize| self.0[index] ^ other.0[index];
        Bitboard(plane(0) | plane(1) | plane(2) | plane(3))
    }
}
