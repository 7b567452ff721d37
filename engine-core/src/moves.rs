//! Moves packed into 16 bits.

use std::fmt;

use arrayvec::ArrayVec;
use shakmaty::{CastlingSide, Role, Square};

use crate::Variant;

/// Room for any position with possible material, which has at most 218 moves.
pub type MoveList = ArrayVec<Move, 256>;

const KIND: u16 = 0xf000;
const CASTLE: u16 = 0x1000;
const EN_PASSANT: u16 = 0x2000;
/// With this bit set, the two below it give the new piece.
const PROMOTION: u16 = 0x4000;
const PROMOTION_ROLES: [Role; 4] = [Role::Knight, Role::Bishop, Role::Rook, Role::Queen];

/// A move. Castling is held as the king taking its own rook.
///
/// It displays in standard UCI notation; [`Move::to_uci`] also writes Chess960's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Move(u16);

impl Move {
    /// A pass, as made by null-move pruning. It is never legal.
    pub const NULL: Self = Self(0);

    #[inline]
    pub(crate) const fn normal(from: Square, to: Square) -> Self {
        Self(from as u16 | (to as u16) << 6)
    }

    #[inline]
    pub(crate) const fn castle(king: Square, rook: Square) -> Self {
        Self(Self::normal(king, rook).0 | CASTLE)
    }

    #[inline]
    pub(crate) const fn en_passant(from: Square, to: Square) -> Self {
        Self(Self::normal(from, to).0 | EN_PASSANT)
    }

    #[inline]
    pub(crate) const fn promote(from: Square, to: Square, role: Role) -> Self {
        Self(Self::normal(from, to).0 | PROMOTION | (role as u16 - Role::Knight as u16) << 12)
    }

    /// Any bits are safe to pass to `Position::is_legal`.
    #[doc(hidden)]
    #[inline]
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    #[doc(hidden)]
    #[inline]
    pub const fn to_bits(self) -> u16 {
        self.0
    }

    /// The square that the piece leaves.
    #[inline]
    pub const fn from(self) -> Square {
        Square::new(self.0 as u32 & 63)
    }

    /// The square that the piece reaches, or the rook's square when castling.
    #[inline]
    pub const fn to(self) -> Square {
        Square::new(self.0 as u32 >> 6 & 63)
    }

    /// The piece that a pawn becomes.
    #[inline]
    pub const fn promotion(self) -> Option<Role> {
        if self.0 & PROMOTION == 0 {
            None
        } else {
            Some(PROMOTION_ROLES[self.0 as usize >> 12 & 3])
        }
    }

    /// Whether the move castles.
    #[inline]
    pub const fn is_castle(self) -> bool {
        self.0 & KIND == CASTLE
    }

    /// Whether the move captures en passant.
    #[inline]
    pub const fn is_en_passant(self) -> bool {
        self.0 & KIND == EN_PASSANT
    }

    /// Where the king and the rook land, if this is a castling move.
    #[doc(hidden)]
    #[inline]
    pub fn castling_targets(self) -> (Square, Square) {
        let side = CastlingSide::from_king_side(self.to() > self.from());
        let rank = self.from().rank();
        (
            Square::from_coords(side.king_to_file(), rank),
            Square::from_coords(side.rook_to_file(), rank),
        )
    }

    /// The square of the captured piece, if this is a capture.
    #[doc(hidden)]
    #[inline]
    pub const fn capture_square(self) -> Square {
        if self.is_en_passant() {
            Square::from_coords(self.to().file(), self.from().rank())
        } else {
            self.to()
        }
    }

    /// The move in UCI notation: castling is `e1g1` in standard chess and `e1h1` in Chess960.
    pub fn to_uci(self, variant: Variant) -> String {
        if self == Self::NULL {
            return "0000".to_owned();
        }
        let to = if self.is_castle() && variant == Variant::Standard {
            self.castling_targets().0
        } else {
            self.to()
        };
        let mut text = format!("{}{to}", self.from());
        text.extend(self.promotion().map(Role::char));
        text
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.to_uci(Variant::Standard))
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.to_uci(Variant::Chess960))
    }
}
