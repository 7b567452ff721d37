//! History tables: how well moves have done, keyed by parts of their context.

use bytemuck::{Pod, Zeroable};
use engine_core::{Bitboard, Move, Position, Role};

/// Every counter stays within this much of zero.
const LIMIT: i32 = 16_384;
pub(crate) const PIECE_SQUARES: usize = 12 * 64;
/// The continuation row of a null move, and of the moves before the game.
pub(crate) const NO_MOVE: usize = 2 * PIECE_SQUARES;
const PAWN_STRUCTURES: usize = 512;

type Row = [i16; PIECE_SQUARES];

/// The continuation rows of the moves 1, 2, 4 and 6 plies back.
pub(crate) type Continuations = [usize; 4];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Histories {
    /// By side, whether the origin and the target are attacked, origin and target.
    pub butterfly: [i16; 2 * 4 * 64 * 64],
    /// By an earlier move (quiet or noisy, piece and target), then piece and target.
    pub continuation: [Row; NO_MOVE + 1],
    /// By pawn structure, then piece and target.
    pub pawn: [Row; PAWN_STRUCTURES],
    /// By piece and target, victim, and whether the target is defended.
    pub noisy: [i16; PIECE_SQUARES * 6 * 2],
}

impl Histories {
    #[inline(always)]
    pub fn butterfly_index(position: &Position, attacked: Bitboard, quiet: Move) -> usize {
        let situation = (position.turn() as usize) << 2
            | usize::from(attacked.contains(quiet.from())) << 1
            | usize::from(attacked.contains(quiet.to()));
        situation << 12 | usize::from(quiet.to_bits() & 0xfff)
    }

    #[inline(always)]
    pub fn pawn_index(position: &Position) -> usize {
        position.pawn_key() as usize % PAWN_STRUCTURES
    }

    #[inline(always)]
    pub fn noisy_index(position: &Position, attacked: Bitboard, noisy: Move) -> usize {
        let victim = position.role_at(noisy.to()).map_or(0, |role| role as usize);
        (piece_square(position, noisy) * 6 + victim) * 2
            + usize::from(attacked.contains(noisy.to()))
    }

    /// The row in which the answers to this move are counted.
    #[inline(always)]
    pub fn continuation_index(position: &Position, played: Move) -> usize {
        usize::from(position.is_noisy(played)) * PIECE_SQUARES + piece_square(position, played)
    }

    #[inline(always)]
    pub fn noisy_score(&self, position: &Position, attacked: Bitboard, noisy: Move) -> i32 {
        self.noisy[Self::noisy_index(position, attacked, noisy)].into()
    }

    /// The part of a quiet move's record that steers pruning and reductions.
    #[inline(always)]
    pub fn quiet_score(
        &self,
        position: &Position,
        attacked: Bitboard,
        rows: &Continuations,
        quiet: Move,
    ) -> i32 {
        let column = piece_square(position, quiet);
        i32::from(self.butterfly[Self::butterfly_index(position, attacked, quiet)])
            + i32::from(self.continuation[rows[0]][column])
            + i32::from(self.continuation[rows[1]][column])
    }

    /// Credits a move as an answer to each of the earlier ones, the distant ones by half.
    #[inline(always)]
    pub fn update_continuations(&mut self, rows: &Continuations, column: usize, bonus: i32) {
        for (&row, share) in rows.iter().zip([bonus, bonus, bonus / 2, bonus / 2]) {
            if row != NO_MOVE {
                Self::update(&mut self.continuation[row][column], share);
            }
        }
    }

    /// Keeps so many 16ths of the butterfly counters, which know least of the position.
    pub fn age(&mut self, kept: i32) {
        for counter in &mut self.butterfly {
            *counter = (i32::from(*counter) * kept / 16) as i16;
        }
    }

    #[inline(always)]
    pub fn update(counter: &mut i16, bonus: i32) {
        nudge::<LIMIT>(counter, bonus);
    }
}

/// The moving piece and its target, as one index.
#[inline(always)]
pub(crate) fn piece_square(position: &Position, played: Move) -> usize {
    let role = position.role_at(played.from()).unwrap_or(Role::Pawn);
    (position.turn() as usize * 6 + role as usize - 1) * 64 + played.to() as usize
}

/// Adds a bonus that shrinks as the counter nears `LIMIT`, so that old evidence fades.
#[inline(always)]
pub(crate) fn nudge<const LIMIT: i32>(counter: &mut i16, bonus: i32) {
    let bonus = bonus.clamp(-LIMIT / 4, LIMIT / 4);
    let old = i32::from(*counter);
    *counter = (old + bonus - old * bonus.abs() / LIMIT) as i16;
}
