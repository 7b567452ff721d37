//! Threat inputs: one for each man that attacks or defends another.

use engine_core::shakmaty::attacks;
use engine_core::{Bitboard, Color, Role, Square, sliders};

use super::{RelationList, Relations, View};
use crate::nnue::board::{Board, Man};

const NO_INPUT: u32 = 1 << 30;

/// Numbers the inputs: by attacker, then target, then the attacker's square, then the target's.
/// The tables are for White's view.
pub struct ThreatIndex {
    /// The first input of each attacker and target, for attacks on a lower square and on a higher.
    first: [[[u32; 2]; Man::CODES]; Man::CODES],
    /// For each attacker and square, the attacks from all lower squares of an empty board, and
    /// those from this one.
    origins: Box<[[(u32, Bitboard); 64]; Man::CODES]>,
    count: u32,
}

impl ThreatIndex {
    pub fn new(rules: &Relations) -> Self {
        let mut index = Self {
            first: [[[NO_INPUT; 2]; Man::CODES]; Man::CODES],
            origins: Box::new([[(0, Bitboard::EMPTY); 64]; Man::CODES]),
            count: 0,
        };
        let men = [Color::White, Color::Black].map(|color| Role::ALL.map(|role| role.of(color)));
        for &attacker in men.as_flattened() {
            let code = Man::from(attacker).code();
            let mut routes = 0;
            for from in Square::ALL {
                if attacker.role != Role::Pawn || !Bitboard::BACKRANKS.contains(from) {
                    let reach = attacks::attacks(from, attacker, Bitboard::EMPTY);
                    index.origins[code][from as usize] = (routes, reach);
                    routes += reach.count() as u32;
                }
            }
            let counted = rules.targets[attacker.role as usize - 1];
            for &target in men.as_flattened() {
                if counted.contains(&target.role) {
                    // Like men attack each other, one side's pawns aside, and only one of the two
                    // counts.
                    let mutual = attacker.role == target.role
                        && (attacker.role != Role::Pawn || attacker != target);
                    index.first[code][Man::from(target).code()] =
                        [index.count, if mutual { NO_INPUT } else { index.count }];
                    index.count += routes;
                }
            }
        }
        index
    }

    /// The number of inputs.
    #[inline(always)]
    pub fn count(&self) -> u32 {
        self.count
    }

    /// Lists, for each view, the threats on `board` that start at, end at or pass over one of the
    /// `changed` squares. `rules` must be the index's own: as a constant, they cost nothing.
    #[inline(always)]
    pub fn list<const SIDES: usize>(
        &self,
        rules: &Relations,
        views: [View; SIDES],
        board: &Board,
        changed: Bitboard,
        lists: &mut [RelationList; SIDES],
    ) {
        let occupied = board.occupied();
        let involved = match rules.involve_kings() {
            true => occupied,
            false => occupied ^ board.by_role(Role::King),
        };
        let stayed = involved & !changed;
        for square in changed & involved {
            let (man, sight) = ((board.man_at(square), square), Sight::new(square, occupied));
            let (_, reach) = self.origins[man.0.code()][square as usize];
            let unblocked = sight.lines() | attacks::knight_attacks(square);
            for to in reach & unblocked & involved {
                self.add(views, man, (board.man_at(to), to), lists);
            }
            for from in (sight.sliders(board) | steppers(board, square)) & stayed {
                self.add(views, (board.man_at(from), from), man, lists);
            }
        }
        for square in changed & !occupied {
            // A line over two such squares is listed for the lower one.
            let lower = changed & Bitboard((1 << square as u32) - 1);
            let sight = Sight::new(square, occupied);
            for from in sight.sliders(board) & stayed {
                let beyond = attacks::ray(from, square) & sight.lines() & stayed.without(from);
                if let Some(to) = beyond.first()
                    && attacks::between(from, to).is_disjoint(lower)
                {
                    let [attacker, target] = [(board.man_at(from), from), (board.man_at(to), to)];
                    self.add(views, attacker, target, lists);
                }
            }
        }
    }

    #[inline(always)]
    fn add<const SIDES: usize>(
        &self,
        views: [View; SIDES],
        attacker: (Man, Square),
        target: (Man, Square),
        lists: &mut [RelationList; SIDES],
    ) {
        for (view, list) in views.into_iter().zip(lists) {
            // Taking a threat back costs less than a branch that no processor can predict.
            let input = self.input(view, attacker, target);
            list.push(input);
            list.truncate(list.len() - usize::from(input >= NO_INPUT));
        }
    }

    /// At least [`NO_INPUT`] if the net has none for this threat.
    #[inline(always)]
    fn input(&self, view: View, attacker: (Man, Square), target: (Man, Square)) -> u32 {
        let seen = |(man, square): (Man, Square)| {
            (
                man.seen_by(view.side).code(),
                view.square_in_relations(square),
            )
        };
        let ((attacker, from), (target, to)) = (seen(attacker), seen(target));
        let (earlier_routes, reach) = self.origins[attacker][from];
        let first = self.first[attacker][target][usize::from(from < to)];
        first + earlier_routes + (reach.0 & ((1 << to) - 1)).count_ones()
    }
}

/// The squares that a bishop and a rook would attack from one square.
struct Sight {
    diagonal: Bitboard,
    straight: Bitboard,
}

impl Sight {
    #[inline(always)]
    fn new(square: Square, occupied: Bitboard) -> Self {
        Self {
            diagonal: sliders::bishop(square, occupied),
            straight: sliders::rook(square, occupied),
        }
    }

    #[inline(always)]
    fn lines(&self) -> Bitboard {
        self.diagonal | self.straight
    }

    /// The sliders of either side that attack the square.
    #[inline(always)]
    fn sliders(&self, board: &Board) -> Bitboard {
        self.diagonal & board.by_role(Role::Bishop)
            | self.straight & board.by_role(Role::Rook)
            | self.lines() & board.by_role(Role::Queen)
    }
}

/// The pawns, knights and kings of either side that attack a square.
#[inline(always)]
fn steppers(board: &Board, square: Square) -> Bitboard {
    let pawns = |color| board.by_role(Role::Pawn) & board.by_color(color);
    attacks::pawn_attacks(Color::White, square) & pawns(Color::Black)
        | attacks::pawn_attacks(Color::Black, square) & pawns(Color::White)
        | attacks::knight_attacks(square) & board.by_role(Role::Knight)
        | attacks::king_attacks(square) & board.by_role(Role::King)
}
