//! What the sparse net sees: the men with their threats, and the exchanges that moves start.
//!
//! The side to move plays up the board with its king on the kingside. Stored nets depend on every
//! number here, so a change needs a new kind of file.

use arrayvec::ArrayVec;
use engine_core::shakmaty::attacks;
use engine_core::{Bitboard, Color, Move, Piece, Position, Role, Square, sliders};

/// Unattacked, attacked, or attacked by a lesser man; each with or without a defender.
pub const STATES: usize = 6;
/// A man of either side on a square.
pub const PLACEMENTS: usize = 12 * 64;
/// The mover, its victim, what the exchange gains and whether it checks; then underpromotions.
const TACTICS: usize = UNDERPROMOTIONS + 3;
const UNDERPROMOTIONS: usize = 6 * 6 * 4 * 2;
const MOBILITIES: usize = 16;

/// The inputs are the men, the sound tactics, the number of moves, and the castling rights.
pub const MAN_INPUTS: usize = STATES * PLACEMENTS;
const MOBILITY_INPUT: usize = MAN_INPUTS + TACTICS;
const CASTLING_INPUT: usize = MOBILITY_INPUT + MOBILITIES;
pub const INPUTS: usize = CASTLING_INPUT + 4;

/// A move's policy rows say where it lands, where it starts, its tactic and its motive.
pub const ROWS_PER_MOVE: usize = 4;
const START_ROW: usize = 2 * 6 * 64;
const TACTIC_ROW: usize = START_ROW + 6 * 64;
const MOTIVE_ROW: usize = TACTIC_ROW + TACTICS;
pub const POLICY_ROWS: usize = MOTIVE_ROW + 6 * STATES * 3 * 2;

/// The gains at which an exchange wins a pawn, and about a piece.
const GAINS: [i32; 2] = [90, 280];

/// The active inputs of a position, and the policy rows of each of its moves.
#[derive(Default)]
pub struct Features {
    pub inputs: ArrayVec<u16, { 64 + TACTICS + 5 }>,
    pub moves: Vec<[u16; ROWS_PER_MOVE]>,
    /// The places among the moves of those that may give check.
    pub checks: Vec<usize>,
}

/// The squares that one side attacks.
#[derive(Default)]
pub struct Control {
    pub all: Bitboard,
    /// For each role, those attacked by a man of less worth.
    pub by_lesser: [Bitboard; 6],
}

#[inline(always)]
pub fn kind(role: Role) -> usize {
    role as usize - 1
}

#[inline(always)]
pub fn reach(piece: Piece, from: Square, occupied: Bitboard) -> Bitboard {
    match piece.role {
        Role::Pawn => attacks::pawn_attacks(piece.color, from),
        Role::Knight => attacks::knight_attacks(from),
        Role::Bishop => sliders::bishop(from, occupied),
        Role::Rook => sliders::rook(from, occupied),
        Role::Queen => sliders::bishop(from, occupied) | sliders::rook(from, occupied),
        Role::King => attacks::king_attacks(from),
    }
}

/// What a square's number is XORed with, to be seen from the side to move.
#[inline(always)]
pub fn flip(position: &Position) -> usize {
    let is_mirrored = position.king(position.turn()) as usize % 8 < 4;
    position.turn().fold_wb(0, 56) | if is_mirrored { 7 } else { 0 }
}

impl Control {
    #[inline(always)]
    pub fn of(position: &Position, side: Color) -> Self {
        let mut control = Self::default();
        for role in Role::ALL {
            control.by_lesser[kind(role)] = match role {
                Role::Bishop => control.by_lesser[kind(Role::Knight)],
                _ => control.all,
            };
            for from in position.pieces(side, role) {
                control.all |= reach(role.of(side), from, position.occupied());
            }
        }
        control
    }
}

/// What the moves of one position have in common.
struct Scene<'a> {
    position: &'a Position,
    flip: usize,
    /// The mover's, then the other side's.
    controls: [Control; 2],
    /// For each of the mover's roles, the enemy men that it would threaten by attacking them.
    targets: [Bitboard; 6],
    /// The mover's men that uncover a check by leaving their line.
    maskers: Bitboard,
}

impl<'a> Scene<'a> {
    #[inline(always)]
    fn of(position: &'a Position) -> Self {
        let us = position.turn();
        let controls = [Control::of(position, us), Control::of(position, !us)];
        let prey = position.by_color(!us) & !position.by_role(Role::King);
        let loose = !controls[1].all;
        let queens = position.by_role(Role::Queen);
        let majors = queens | position.by_role(Role::Rook);
        let pieces = !position.by_role(Role::Pawn);
        let none = Bitboard::EMPTY;
        let (_, maskers) = position.lines_to(position.king(!us), position.by_color(us));
        Self {
            position,
            flip: flip(position),
            targets: [pieces, majors, majors, queens, none, none]
                .map(|dearer| prey & (dearer | loose)),
            controls,
            maskers,
        }
    }

    #[inline(always)]
    fn state(&self, enmity: usize, role: Role, square: Square) -> usize {
        let (friends, enemies) = (&self.controls[enmity], &self.controls[1 - enmity]);
        let threat = usize::from(enemies.all.contains(square))
            + usize::from(enemies.by_lesser[kind(role)].contains(square));
        2 * threat + usize::from(friends.all.contains(square))
    }

    /// From 0 for a move that loses material to 3 for one that wins a piece.
    #[inline(always)]
    fn gain(&self, played: Move, is_forcing: bool) -> usize {
        let position = self.position;
        if !is_forcing {
            let is_contested = self.controls[1].all.contains(played.to());
            usize::from(!is_contested || position.exchange_at_least(played, 0))
        } else if position.exchange_at_least(played, GAINS[0]) {
            2 + usize::from(position.exchange_at_least(played, GAINS[1]))
        } else {
            usize::from(position.exchange_at_least(played, 0))
        }
    }

    /// The move's rows; its tactic if that is a sound capture, promotion or check; and whether it checks.
    #[inline(always)]
    fn describe(&self, played: Move) -> ([u16; ROWS_PER_MOVE], Option<usize>, bool) {
        let (position, from, to) = (self.position, played.from(), played.to());
        let (us, role) = (
            position.turn(),
            position.role_at(from).unwrap_or(Role::Pawn),
        );
        let victim = position
            .captured(played)
            .map_or(0, |victim| victim as usize % 6);
        let is_forcing = victim > 0 || played.promotion().is_some();
        let gain = self.gain(played, is_forcing);

        let placed = played.promotion().unwrap_or(role);
        let attacked = reach(placed.of(us), to, position.occupied().without(from));
        let their_king = position.king(!us);
        let checks = attacked.contains(their_king)
            || self.maskers.contains(from) && !attacks::aligned(from, to, their_king);
        let threats = (attacked & self.targets[kind(placed)]).count().min(2);

        let tactic = match played.promotion() {
            None | Some(Role::Queen) => {
                ((kind(role) * 6 + victim) * 4 + gain) * 2 + usize::from(checks)
            }
            Some(minor) => UNDERPROMOTIONS + kind(minor) - kind(Role::Knight),
        };
        // No king move is unsound, which leaves those rows free for castling.
        let sound = usize::from(gain > 0 && !played.is_castle());
        let motive = (kind(role) * STATES + self.state(0, role, from)) * 3 + threats;
        let rows = [
            (sound * 6 + kind(role)) * 64 + (to as usize ^ self.flip),
            START_ROW + kind(role) * 64 + (from as usize ^ self.flip),
            TACTIC_ROW + tactic,
            MOTIVE_ROW + 2 * motive + sound,
        ];
        let is_notable = gain > 0 && (is_forcing || checks) && tactic < UNDERPROMOTIONS;
        (
            rows.map(|row| row as u16),
            is_notable.then_some(tactic),
            checks,
        )
    }
}

impl Features {
    /// Describes a position, whose legal moves are `moves`.
    #[inline(always)]
    pub fn describe(&mut self, position: &Position, moves: &[Move]) {
        let (scene, us) = (Scene::of(position), position.turn());
        self.inputs.clear();
        self.moves.clear();
        self.checks.clear();
        for (enmity, side) in [us, !us].into_iter().enumerate() {
            for role in Role::ALL {
                for square in position.pieces(side, role) {
                    let placement = (6 * enmity + kind(role)) * 64 + (square as usize ^ scene.flip);
                    self.add(scene.state(enmity, role, square) * PLACEMENTS + placement);
                }
            }
            for rook in position.castling_rooks() & position.by_color(side) {
                let is_short = rook > position.king(side);
                self.add(CASTLING_INPUT + 2 * enmity + usize::from(is_short));
            }
        }
        // Few moves matter more than many.
        let mobility = moves.len().min(4) + moves.len().saturating_sub(4) / 4;
        self.add(MOBILITY_INPUT + mobility.min(MOBILITIES - 1));

        let mut seen = [false; TACTICS];
        for &played in moves {
            let (rows, tactic, checks) = scene.describe(played);
            // What a second man does in these moves is not looked at.
            if checks || played.is_castle() || played.is_en_passant() {
                self.checks.push(self.moves.len());
            }
            self.moves.push(rows);
            if let Some(tactic) = tactic
                && !std::mem::replace(&mut seen[tactic], true)
            {
                self.add(MAN_INPUTS + tactic);
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, input: usize) {
        self.inputs.push(input as u16);
    }
}
