//! Which squares are attacked, and which moves give check.

use engine_core::shakmaty::attacks;
use engine_core::{Bitboard, Color, Move, Position, Role, Square, sliders};

/// The squares that the opponent attacks.
#[derive(Clone, Copy)]
pub(crate) struct Threats {
    pub all: Bitboard,
    /// For each kind of piece, the squares where a cheaper one attacks it.
    by_cheaper: [Bitboard; 6],
}

impl Threats {
    #[inline(always)]
    pub fn against_mover(position: &Position) -> Self {
        let them = !position.turn();
        let occupied = position.occupied();
        let Bitboard(pawns) = position.pieces(them, Role::Pawn);
        let sideways = (pawns & !FILE_A) >> 1 | (pawns & !FILE_H) << 1;
        let by_pawn = Bitboard(match them {
            Color::White => sideways << 8,
            Color::Black => sideways >> 8,
        });
        let mut by_minor = by_pawn;
        for from in position.pieces(them, Role::Knight) {
            by_minor |= attacks::knight_attacks(from);
        }
        for from in position.pieces(them, Role::Bishop) {
            by_minor |= sliders::bishop(from, occupied);
        }
        let mut by_rook = by_minor;
        for from in position.pieces(them, Role::Rook) {
            by_rook |= sliders::rook(from, occupied);
        }
        let mut all = by_rook | attacks::king_attacks(position.king(them));
        for from in position.pieces(them, Role::Queen) {
            all |= sliders::bishop(from, occupied) | sliders::rook(from, occupied);
        }
        let none = Bitboard::EMPTY;
        Self {
            all,
            by_cheaper: [none, by_pawn, by_pawn, by_minor, by_rook, none],
        }
    }

    /// 1 if the move takes its piece away from a cheaper attacker, -1 if it runs into one.
    #[inline(always)]
    pub fn escape(&self, role: Role, quiet: Move) -> i32 {
        let danger = self.by_cheaper[role as usize - 1];
        i32::from(danger.contains(quiet.from())) - i32::from(danger.contains(quiet.to()))
    }
}

const FILE_A: u64 = u64::MAX / 0xff;
const FILE_H: u64 = FILE_A << 7;

/// What decides whether a move gives check.
#[derive(Clone, Copy)]
pub(crate) struct Checks {
    king: Square,
    /// For each kind of piece, the squares from which it would attack that king.
    posts: [Bitboard; 6],
    /// The pieces that alone keep a slider from it.
    shields: Bitboard,
}

impl Checks {
    #[inline(always)]
    pub fn for_mover(position: &Position) -> Self {
        let them = !position.turn();
        let king = position.king(them);
        let diagonal = sliders::bishop(king, position.occupied());
        let straight = sliders::rook(king, position.occupied());
        Self {
            king,
            posts: [
                attacks::pawn_attacks(them, king),
                attacks::knight_attacks(king),
                diagonal,
                straight,
                diagonal | straight,
                Bitboard::EMPTY,
            ],
            shields: position.lines_to(king, position.by_color(!them)).1,
        }
    }

    /// Exact, but for castling, promotion and en passant.
    #[inline(always)]
    pub fn is_check(&self, role: Role, played: Move) -> bool {
        self.is_direct(role, played) || self.is_discovered(played)
    }

    #[inline(always)]
    pub fn is_direct(&self, role: Role, played: Move) -> bool {
        self.posts[role as usize - 1].contains(played.to())
    }

    #[inline(always)]
    pub fn is_discovered(&self, played: Move) -> bool {
        self.shields.contains(played.from())
            && !attacks::aligned(self.king, played.from(), played.to())
    }
}
