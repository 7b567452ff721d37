//! What the model of people sees beyond the sparse net: the rating, the last two moves, and the
//! threats that each move makes and answers.
//!
//! Stored nets depend on every number here, so a change needs a new kind of file.

use arrayvec::ArrayVec;
use engine_core::shakmaty::attacks;
use engine_core::{Bitboard, Color, Move, Position, Role, Square};

use super::{HIGHEST_RATING, LOWEST_RATING};
use crate::sparse::features::{self as sparse, Control, kind, reach};

/// A rating turns on one input for each step above the lowest, so neighbours share most of theirs.
const RATING_STEP: u32 = 100;
const RATING_STEPS: usize = ((HIGHEST_RATING - LOWEST_RATING) / RATING_STEP) as usize;
const RATING_INPUT: usize = sparse::INPUTS;
/// Each of the last two moves has inputs for its man and target, its origin and its victim.
const STEP_INPUTS: usize = 6 * 64 + 64 + 6;
const STEP_INPUT: usize = RATING_INPUT + RATING_STEPS;
pub const INPUTS: usize = STEP_INPUT + 2 * STEP_INPUTS;

/// After the sparse net's rows: a move's shape, its tie to the last two, its safety and its menace.
pub const ROWS_PER_MOVE: usize = sparse::ROWS_PER_MOVE + 4;
const SHAPE_ROW: usize = sparse::POLICY_ROWS;
const TIE_ROW: usize = SHAPE_ROW + 6 * 8 * 15;
const SAFETY_ROW: usize = TIE_ROW + 6 * 2 * 2 * 2 * 2 * 3;
const MENACE_ROW: usize = SAFETY_ROW + 6 * 6 * 3 * 2;
const MATE_ROW: usize = MENACE_ROW + 6 * 2 * 3 * 4 * 4;
pub const POLICY_ROWS: usize = MATE_ROW + 1;

/// A move of the past.
#[derive(Clone, Copy)]
struct Step {
    role: Role,
    from: Square,
    to: Square,
    victim: Option<Role>,
}

impl Step {
    /// Castling counts as the move of one of its men. A null move is none.
    fn between(before: &Position, after: &Position) -> Option<Self> {
        let [old, new] = [before, after].map(|position| position.by_color(before.turn()));
        let to = (new & !old).first()?;
        Some(Self {
            role: after.role_at(to)?,
            from: (old & !new).first()?,
            to,
            victim: before.role_at(to),
        })
    }
}

/// The opponent's last move, and the mover's own before that, where they are known.
#[derive(Clone, Copy, Default)]
pub struct Trail([Option<Step>; 2]);

impl Trail {
    /// From a position, and then the earlier ones.
    pub fn of<'a>(history: impl Iterator<Item = &'a Position> + Clone) -> Self {
        let mut pairs = history.clone().skip(1).zip(history);
        Self([(); 2].map(|()| pairs.next().and_then(|(old, new)| Step::between(old, new))))
    }
}

/// The active inputs of a position, and the policy rows of each of its moves.
#[derive(Default)]
pub struct Features {
    sparse: sparse::Features,
    pub inputs: Vec<u16>,
    pub moves: Vec<[u16; ROWS_PER_MOVE]>,
}

/// How a position stands for one side, whoever is to move.
struct Standing {
    /// That side's, then the other's.
    controls: [Control; 2],
    /// The men of each that could be taken at a profit, as it looks at a glance.
    hanging: [Bitboard; 2],
    /// The squares around the enemy king that it attacks.
    pressure: usize,
}

impl Standing {
    #[inline(always)]
    fn of(position: &Position, us: Color) -> Self {
        let controls = [Control::of(position, us), Control::of(position, !us)];
        let mut hanging = [Bitboard::EMPTY; 2];
        for (enmity, side) in [us, !us].into_iter().enumerate() {
            let (friends, enemies) = (&controls[enmity], &controls[1 - enmity]);
            for &role in &Role::ALL[..kind(Role::King)] {
                let unsafe_squares = enemies.by_lesser[kind(role)] | enemies.all & !friends.all;
                hanging[enmity] |= position.pieces(side, role) & unsafe_squares;
            }
        }
        let pressure = (attacks::king_attacks(position.king(!us)) & controls[0].all).count();
        Self {
            controls,
            hanging,
            pressure,
        }
    }
}

/// From 0 for no man, and 1 for a pawn, to 5 for a queen.
#[inline(always)]
fn dearest(position: &Position, men: Bitboard) -> usize {
    let roles = &Role::ALL[..kind(Role::King)];
    let found = roles
        .iter()
        .rposition(|&role| position.by_role(role).intersects(men));
    found.map_or(0, |place| place + 1)
}

/// Packs digits, each with the number of values that it can have.
#[inline(always)]
fn packed<const N: usize>(digits: [(usize, usize); N]) -> usize {
    let mut number = 0;
    for (digit, values) in digits {
        number = number * values + digit;
    }
    number
}

#[inline(always)]
fn flag(is_set: bool) -> (usize, usize) {
    (usize::from(is_set), 2)
}

/// What the moves of one position have in common.
struct Scene<'a> {
    position: &'a Position,
    trail: Trail,
    standing: Standing,
    /// What the man that has just moved attacks.
    newly_attacked: Bitboard,
}

impl Scene<'_> {
    #[inline(always)]
    fn rows(&self, played: Move) -> [usize; 4] {
        let (position, from, to) = (self.position, played.from(), played.to());
        let (us, role) = (
            position.turn(),
            position.role_at(from).unwrap_or(Role::Pawn),
        );
        let after = position.after(played);
        let (before, now) = (&self.standing, Standing::of(&after, us));

        let advance = us.fold_wb(1, -1) * (to.rank() as i32 - from.rank() as i32);
        let shape = packed([
            (kind(role), 6),
            (to.file().distance(from.file()) as usize, 8),
            ((advance + 7) as usize, 15),
        ]);

        let [last, own] = self.trail.0;
        let attacked = reach(role.of(us), to, after.occupied());
        let again = own.filter(|own| own.to == from);
        let tie = packed([
            (kind(role), 6),
            flag(last.is_some_and(|last| last.to == to)),
            flag(last.is_some_and(|last| last.victim.is_some())),
            flag(last.is_some_and(|last| attacked.contains(last.to))),
            flag(self.newly_attacked.contains(from)),
            (again.map_or(0, |own| 1 + usize::from(own.from == to)), 3),
        ]);

        let enemies = &now.controls[1];
        let danger = usize::from(enemies.all.contains(to))
            + usize::from(enemies.by_lesser[kind(role)].contains(to));
        let safety = packed([
            (dearest(position, before.hanging[0]), 6),
            (dearest(&after, now.hanging[0].without(to)), 6),
            (danger, 3),
            flag(now.controls[0].all.contains(to)),
        ]);

        let fresh = now.hanging[1] & !before.hanging[1];
        let space = now.controls[0].all.count() as i32 - before.controls[0].all.count() as i32;
        let menace = packed([
            (dearest(&after, fresh), 6),
            flag((fresh & !attacked).any()),
            (now.hanging[1].count().min(2), 3),
            ((now.pressure + 1).saturating_sub(before.pressure).min(3), 4),
            ((space + 4).clamp(0, 9) as usize / 3, 4),
        ]);
        let menace = match after.is_checkmate() {
            true => MATE_ROW,
            false => MENACE_ROW + menace,
        };
        [
            SHAPE_ROW + shape,
            TIE_ROW + tie,
            SAFETY_ROW + safety,
            menace,
        ]
    }
}

impl Features {
    /// Describes a position, whose legal moves are `moves`, as someone of this rating meets it.
    #[inline(always)]
    pub fn describe(&mut self, position: &Position, trail: Trail, rating: u32, moves: &[Move]) {
        self.sparse.describe(position, moves);
        let (us, flip) = (position.turn(), sparse::flip(position));
        let above = rating.clamp(LOWEST_RATING, HIGHEST_RATING) - LOWEST_RATING;
        let steps = ((above + RATING_STEP / 2) / RATING_STEP) as usize;
        let mut inputs =
            ArrayVec::<_, { RATING_STEPS + 6 }>::from_iter(RATING_INPUT..RATING_INPUT + steps);
        for (age, step) in trail.0.into_iter().enumerate() {
            let Some(step) = step else { continue };
            let own = [
                kind(step.role) * 64 + (step.to as usize ^ flip),
                6 * 64 + (step.from as usize ^ flip),
                7 * 64 + step.victim.map_or(0, |victim| victim as usize % 6),
            ];
            inputs.extend(own.map(|input| STEP_INPUT + age * STEP_INPUTS + input));
        }
        self.inputs.clear();
        self.inputs.extend(&self.sparse.inputs);
        self.inputs.extend(inputs.iter().map(|&input| input as u16));

        let scene = Scene {
            position,
            trail,
            standing: Standing::of(position, us),
            newly_attacked: trail.0[0].map_or(Bitboard::EMPTY, |last| {
                reach(last.role.of(!us), last.to, position.occupied())
            }),
        };
        self.moves.clear();
        for (&played, &shared) in moves.iter().zip(&self.sparse.moves) {
            let own = scene.rows(played).map(|row| row as u16);
            self.moves.push(bytemuck::cast([shared, own]));
        }
    }
}
