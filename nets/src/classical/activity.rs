//! What the pieces reach: mobility, open files, outposts and threats.

use engine_core::shakmaty::attacks;
use engine_core::{Bitboard, Color, Position, Role, Square};

use super::pawns;
use super::tapered::Tapered;

const PIECES: [Role; 4] = [Role::Knight, Role::Bishop, Role::Rook, Role::Queen];
/// For each of `PIECES`: its usual number of safe squares, and the worth of one more.
const MOBILITY: [(i32, Tapered); 4] = [
    (4, Tapered(6, 6)),
    (6, Tapered(5, 6)),
    (6, Tapered(3, 5)),
    (12, Tapered(2, 3)),
];
const ROOK_FILE_WITHOUT_OWN_PAWN: Tapered = Tapered(13, 7);
const ROOK_FILE_WITHOUT_PAWNS: Tapered = Tapered(30, 10);
const KNIGHT_OUTPOST: Tapered = Tapered(24, 14);
const PAWN_ON_BISHOP_COLOUR: Tapered = Tapered(2, 5);
const THREAT_BY_PAWN: Tapered = Tapered(48, 36);
const THREAT_BY_LESSER_PIECE: Tapered = Tapered(34, 24);
const UNDEFENDED_TARGET: Tapered = Tapered(14, 16);

/// One side's reach.
pub struct Activity {
    /// Mobility and the standing of each piece.
    pub score: Tapered,
    pub attacked: Bitboard,
    pub attacked_twice: Bitboard,
    /// How many pieces bear on the squares round the enemy king.
    pub king_attackers: i32,
    /// Their attacks on those squares, each counted once.
    pub king_attacks: i32,
    by_role: [Bitboard; 6],
}

impl Activity {
    pub fn of(position: &Position, us: Color) -> Self {
        let mut activity = Self {
            score: Tapered::default(),
            attacked: Bitboard::EMPTY,
            attacked_twice: Bitboard::EMPTY,
            king_attackers: 0,
            king_attacks: 0,
            by_role: [Bitboard::EMPTY; 6],
        };
        activity.record(Role::Pawn, pawns::attacks(position, us));
        activity.record(Role::King, attacks::king_attacks(position.king(us)));

        let own_fixtures = position.pieces(us, Role::Pawn).with(position.king(us));
        let safe = !(own_fixtures | pawns::attacks(position, !us));
        let king_ring = attacks::king_attacks(position.king(!us));
        let king_zone = king_ring | pawns::advanced(king_ring, !us);
        for (role, (usual, worth)) in PIECES.into_iter().zip(MOBILITY) {
            for square in position.pieces(us, role) {
                let reach = attacks::attacks(square, role.of(us), position.occupied());
                activity.record(role, reach);
                // A missing square costs more than a spare one gains.
                let spare = (reach & safe).count() as i32 - usual;
                let thirds = spare * if spare < 0 { 4 } else { 2 };
                activity.score += Tapered(worth.0 * thirds / 3, worth.1 * thirds / 3);
                activity.score += standing(position, us, role, square);
                if reach.intersects(king_zone) {
                    activity.king_attackers += 1;
                    activity.king_attacks += (reach & king_ring).count() as i32;
                }
            }
        }
        activity
    }

    pub fn attacked_by(&self, role: Role) -> Bitboard {
        self.by_role[role as usize - 1]
    }

    fn record(&mut self, role: Role, reach: Bitboard) {
        self.attacked_twice |= self.attacked & reach;
        self.attacked |= reach;
        self.by_role[role as usize - 1] |= reach;
    }
}

/// How well a piece's square suits the pawn structure.
fn standing(position: &Position, us: Color, role: Role, square: Square) -> Tapered {
    let own_pawns = position.pieces(us, Role::Pawn);
    let file = Bitboard::from_file(square.file());
    match role {
        Role::Knight => {
            let challengers = pawns::beside(pawns::ahead(square.into(), us));
            let is_outpost = pawns::relative_rank(square, us) >= 3
                && pawns::attacks(position, us).contains(square)
                && challengers.is_disjoint(position.pieces(!us, Role::Pawn));
            KNIGHT_OUTPOST * usize::from(is_outpost)
        }
        Role::Bishop => {
            let colour = match square.is_dark() {
                true => Bitboard::DARK_SQUARES,
                false => Bitboard::LIGHT_SQUARES,
            };
            PAWN_ON_BISHOP_COLOUR * 3 - PAWN_ON_BISHOP_COLOUR * (own_pawns & colour).count()
        }
        Role::Rook if file.is_disjoint(position.by_role(Role::Pawn)) => ROOK_FILE_WITHOUT_PAWNS,
        Role::Rook if file.is_disjoint(own_pawns) => ROOK_FILE_WITHOUT_OWN_PAWN,
        _ => Tapered::default(),
    }
}

pub fn threats(position: &Position, us: Color, ours: &Activity, theirs: &Activity) -> Tapered {
    let targets = position.by_color(!us) & !position.by_role(Role::King);
    let pieces = targets & !position.by_role(Role::Pawn);
    let queens = position.pieces(!us, Role::Queen);
    let majors = queens | position.pieces(!us, Role::Rook);
    let by_minors = ours.attacked_by(Role::Knight) | ours.attacked_by(Role::Bishop);
    let outranked = majors & by_minors | queens & ours.attacked_by(Role::Rook);
    THREAT_BY_PAWN * (pieces & ours.attacked_by(Role::Pawn)).count()
        + THREAT_BY_LESSER_PIECE * outranked.count()
        + UNDEFENDED_TARGET * (targets & ours.attacked & !theirs.attacked).count()
}
