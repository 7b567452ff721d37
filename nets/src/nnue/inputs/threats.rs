//! Threat inputs: one for each man that attacks or defends another.

use engine_core::shakmaty::attacks;
use engine_core::{Bitboard, Color, Role, Square};

use super::{RelationList, Relations, View};
use crate::nnue::board::{Board, Man};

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
    count: u32,
}

impl ThreatIndex {
    pub fn new(rules: &Relations) -> Self {
        let mut index = Self {
            first: [[[NO_INPUT; 2]; MEN]; MEN],
            origins: Box::new([[(0, Bitboard::EMPTY); 64]; MEN]),
            count: 0,
        };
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
            let counted = rules.targets[attacker % 6];
            for target in (0..MEN).filter(|target| counted.contains(&Role::ALL[target % 6])) {
                // Like men attack each other, one side's pawns aside, and only one of the two counts.
                let mutual =
                    attacker % 6 == target % 6 && (piece.role != Role::Pawn || attacker != target);
                index.first[attacker][target] =
                    [index.count, if mutual { NO_INPUT } else { index.count }];
                index.count += routes;
            }
        }
        index
    }

    /// The number of inputs.
    #[inline(always)]
    pub fn count(&self) -> u32 {
        self.count
    }

    /// Lists, for each board and view, the inputs that are on in that board and may be off in
    /// the other. `rules` must be the index's own: as a constant, they cost nothing to consult.
    #[inline(always)]
    pub fn find_changes<const SIDES: usize>(
        &self,
        rules: &Relations,
        views: [View; SIDES],
        [old, new]: [&Board; 2],
        [off, on]: &mut [[RelationList; SIDES]; 2],
    ) {
        let changed = old.differences(new);
        let [was, is] = [Targets::new(rules, old), Targets::new(rules, new)];
        for (targets, lists) in [(&was, &mut *off), (&is, &mut *on)] {
            for from in changed & targets.attackers {
                self.list(views, targets.board, from, targets.of(from), lists);
            }
        }
        // A man that stayed gains or loses a target only if it attacked a square that changed.
        for from in attackers(old, changed) & was.attackers & !changed {
            let (before, after) = (was.of(from), is.of(from));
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
        lists: &mut [RelationList; SIDES],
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
        let seen = |(man, square): (Man, Square)| {
            (
                man.kind() + 6 * man.enmity(view.side),
                view.square_in_relations(square),
            )
        };
        let ((attacker, from), (target, to)) = (seen(attacker), seen(target));
        let (earlier_routes, reach) = self.origins[attacker][from];
        let first = self.first[attacker][target][usize::from(from < to)];
        first + earlier_routes + (reach.0 & ((1 << to) - 1)).count_ones()
    }
}

/// The threats on a board between kinds of man that the net has inputs for.
struct Targets<'a> {
    board: &'a Board,
    /// The men whose kind has any targets.
    attackers: Bitboard,
    /// For each kind of attacker, the men that count as its targets.
    counted: [Bitboard; 6],
}

impl<'a> Targets<'a> {
    #[inline(always)]
    fn new(rules: &Relations, board: &'a Board) -> Self {
        let (mut attackers, mut counted) = (board.occupied(), [Bitboard::EMPTY; 6]);
        // Written out, so that each list of constant rules becomes a few bit operations.
        macro_rules! for_kinds {
            ($($kind:literal)+) => {$(
                for &role in rules.targets[$kind] {
                    counted[$kind] |= board.by_role(role);
                }
                if rules.targets[$kind].is_empty() {
                    attackers &= !board.by_role(Role::ALL[$kind]);
                }
            )+};
        }
        for_kinds!(0 1 2 3 4 5);
        Self {
            board,
            attackers,
            counted,
        }
    }

    /// The targets, of either side, of the man on `from`.
    #[inline(always)]
    fn of(&self, from: Square) -> Bitboard {
        let man = self.board.man_at(from);
        let piece = Role::ALL[man.kind()].of(man.color());
        attacks::attacks(from, piece, self.board.occupied()) & self.counted[man.kind()]
    }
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
