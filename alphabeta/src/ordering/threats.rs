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
        let by_pawn = pawn_attacks(them, position.pieces(them, Role::Pawn));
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

    /// Whether a piece of the side to move is attacked by a cheaper one.
    #[inline(always)]
    pub fn endanger(&self, position: &Position) -> bool {
        let mut endangered = Bitboard::EMPTY;
        for (role, danger) in Role::ALL.into_iter().zip(self.by_cheaper) {
            endangered |= position.by_role(role) & danger;
        }
        endangered.intersects(position.by_color(position.turn()))
    }

    /// 1 if the move takes its piece away from a cheaper attacker, -1 if it runs into one.
    #[inline(always)]
    pub fn escape(&self, role: Role, quiet: Move) -> i32 {
        let danger = self.by_cheaper[role as usize - 1];
        i32::from(danger.contains(quiet.from())) - i32::from(danger.contains(quiet.to()))
    }
}

#[inline(always)]
fn pawn_attacks(color: Color, Bitboard(pawns): Bitboard) -> Bitboard {
    const FILE_A: u64 = u64::MAX / 0xff;
    const FILE_H: u64 = FILE_A << 7;
    let sideways = (pawns & !FILE_A) >> 1 | (pawns & !FILE_H) << 1;
    Bitboard(color.fold_wb(sideways << 8, sideways >> 8))
}

/// For each kind of piece of the side to move, the squares from which it would attack a dearer one.
#[inline(always)]
pub(crate) fn attacking_posts(position: &Position) -> [Bitboard; 6] {
    let (them, occupied) = (!position.turn(), position.occupied());
    let theirs = |role| position.pieces(them, role);
    let [mut knight, mut bishop, mut rook] = [Bitboard::EMPTY; 3];
    let majors = theirs(Role::Rook) | theirs(Role::Queen);
    for target in majors {
        knight |= attacks::knight_attacks(target);
        bishop |= sliders::bishop(target, occupied);
    }
    for target in theirs(Role::Queen) {
        rook |= sliders::rook(target, occupied);
    }
    let pawn = pawn_attacks(them, majors | theirs(Role::Knight) | theirs(Role::Bishop));
    [pawn, knight, bishop, rook, Bitboard::EMPTY, Bitboard::EMPTY]
}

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
