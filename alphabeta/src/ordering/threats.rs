//! Which squares are attacked, and which moves give check.

use engine_core::shakmaty::attacks;
use engine_core::{Bitboard, Color, Move, Position, Role};

/// The squares that the opponent attacks.
#[derive(Clone, Copy, Default)]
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
            by_minor |= attacks::bishop_attacks(from, occupied);
        }
        let mut by_rook = by_minor;
        for from in position.pieces(them, Role::Rook) {
            by_rook |= attacks::rook_attacks(from, occupied);
        }
        let mut all = by_rook | attacks::king_attacks(position.king(them));
        for from in position.pieces(them, Role::Queen) {
            all |= attacks::queen_attacks(from, occupied);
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

/// For each kind of piece, the squares from which it would attack the opponent's king.
#[derive(Clone, Copy, Default)]
pub(crate) struct Checks([Bitboard; 6]);

impl Checks {
    #[inline(always)]
    pub fn for_mover(position: &Position) -> Self {
        let them = !position.turn();
        let king = position.king(them);
        let diagonal = attacks::bishop_attacks(king, position.occupied());
        let straight = attacks::rook_attacks(king, position.occupied());
        Self([
            attacks::pawn_attacks(them, king),
            attacks::knight_attacks(king),
            diagonal,
            straight,
            diagonal | straight,
            Bitboard::EMPTY,
        ])
    }

    /// Whether the moved piece itself gives check. Discovered checks are not seen.
    #[inline(always)]
    pub fn is_direct(&self, role: Role, played: Move) -> bool {
        self.0[role as usize - 1].contains(played.to())
    }
}
