//! Stockfish 18's threat inputs: one for each man that attacks or defends another.

use arrayvec::ArrayVec;
use engine_core::shakmaty::attacks;
use engine_core::{Bitboard, Color, Role, Square};

use super::architecture::View;
use super::board::{Board, Man};

/// Room for 32 men that each meet eight others.
pub type ThreatList = ArrayVec<u32, { 32 * 8 }>;

const NO_INPUT: u32 = 1 << 30;
/// A side's six kinds of man, then its opponent's.
const MEN: usize = 12;

/// Numbers the inputs: by attacker, then target, then the attacker's square, then the target's.
pub struct ThreatIndex {
    /// The first input of each attacker and target, for attacks on a lower square and on a higher.
    first: [[[u32; 2]; MEN]; MEN],
    /// For each attacker and square, the attacks from all lower squares of an empty board, and
    /// those from this one.
    origins: Box<[[(u32, Bitboard); 64]; MEN]>,
}

/// The net leaves out most threats that another one implies.
fn is_input(attacker: Role, target: Role) -> bool {
    match attacker {
        Role::Pawn => matches!(target, Role::Pawn | Role::Knight | Role::Rook),
        Role::Knight | Role::Queen => true,
        Role::Bishop | Role::Rook => target != Role::Queen,
        Role::King => target < Role::Queen,
    }
}

impl ThreatIndex {
    pub fn new() -> Self {
        let mut index = Self {
            first: [[[NO_INPUT; 2]; MEN]; MEN],
            origins: Box::new([[(0, Bitboard::EMPTY); 64]; MEN]),
        };
        let mut next_input = 0;
        for attacker in 0..MEN {
            let piece = Role::ALL[attacker % 6].of(Color::from_white(attacker < 6));
            let mut routes = 0;
            for from in Square::ALL {
                if piece.role != Role::Pawn || !Bitboard::BACKRANKS.contains(from) {
                    let reach = attacks::attacks(from, piece, Bitboard::EMPTY);
                    index.origins[attacker][from as usize] = (routes, reach);
                    routes += reach.count() as u32;
                }
            }
            for target in (0..MEN).filter(|target| is_input(piece.role, Role::ALL[target % 6])) {
                // Like men attack each other, one side's pawns aside, and only one of the two counts.
                let mutual =
                    attacker % 6 == target % 6 && (piece.role != Role::Pawn || attacker != target);
                index.first[attacker][target] =
                    [next_input, if mutual { NO_INPUT } else { next_input }];
                next_input += routes;
            }
        }
        index
    }

    /// Lists, for each board and view, the inputs that are on in that board and may be off in
    /// the other.
    #[inline(always)]
    pub fn find_changes<const SIDES: usize>(
        &self,
        views: [View; SIDES],
        [old, new]: [&Board; 2],
        [off, on]: &mut [[ThreatList; SIDES]; 2],
    ) {
        let changed = old.differences(new);
        for (board, lists) in [(old, &mut *off), (new, &mut *on)] {
            for from in changed & board.occupied() {
                self.list(views, board, from, targets(board, from), lists);
            }
        }
        // A man that stayed gains or loses a target only if it attacked a square that changed.
        for from in attackers(old, changed) & !changed {
            let (before, after) = (targets(old, from), targets(new, from));
            self.list(views, old, from, before & (changed | !after), off);
            self.list(views, new, from, after & (changed | !before), on);
        }
    }

    #[inline(always)]
    fn list<const SIDES: usize>(
        &self,
        views: [View; SIDES],
        board: &Board,
        from: Square,
        targets: Bitboard,
        lists: &mut [ThreatList; SIDES],
    ) {
        let attacker = board.man_at(from);
        for to in targets {
            let target = board.man_at(to);
            for (view, list) in views.into_iter().zip(&mut *lists) {
                let input = self.input(view, (attacker, from), (target, to));
                if input < NO_INPUT {
                    list.push(input);
                }
            }
        }
    }

    /// At least [`NO_INPUT`] if the net has none for this threat.
    #[inline(always)]
    fn input(&self, view: View, attacker: (Man, Square), target: (Man, Square)) -> u32 {
        // These inputs keep the king on the queenside, where those for the men keep it opposite.
        let seen = |(man, square): (Man, Square)| {
            (
                man.kind() + 6 * man.enmity(view.side),
                (square as usize ^ view.flip ^ 7) % 64,
            )
        };
        let ((attacker, from), (target, to)) = (seen(attacker), seen(target));
        let (earlier_routes, reach) = self.origins[attacker][from];
        let first = self.first[attacker][target][usize::from(from < to)];
        first + earlier_routes + (reach.0 & ((1 << to) - 1)).count_ones()
    }
}

/// The men of either side that the man on `from` attacks.
#[inline(always)]
fn targets(board: &Board, from: Square) -> Bitboard {
    let man = board.man_at(from);
    let piece = Role::ALL[man.kind()].of(man.color());
    attacks::attacks(from, piece, board.occupied()) & board.occupied()
}

/// The men of either side that attack any of `squares`.
#[inline(always)]
fn attackers(board: &Board, squares: Bitboard) -> Bitboard {
    let (occupied, queens) = (board.occupied(), board.by_role(Role::Queen));
    let pawns = |color| board.by_role(Role::Pawn) & board.by_color(color);
    let mut found = Bitboard::EMPTY;
    for square in squares {
        found |= attacks::pawn_attacks(Color::White, square) & pawns(Color::Black)
            | attacks::pawn_attacks(Color::Black, square) & pawns(Color::White)
            | attacks::knight_attacks(square) & board.by_role(Role::Knight)
            | attacks::king_attacks(square) & board.by_role(Role::King)
            | attacks::bishop_attacks(square, occupied) & (board.by_role(Role::Bishop) | queens)
            | attacks::rook_attacks(square, occupied) & (board.by_role(Role::Rook) | queens);
    }
    found
}
