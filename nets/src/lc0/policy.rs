//! Where each kind of policy head keeps a move's score.

use std::sync::LazyLock;

use engine_core::shakmaty::attacks;
use engine_core::{Bitboard, Move, Role, Square};

use super::view::View;
use crate::kernels::SQUARES;

/// The planes of a convolutional head, of which 73 stand for moves.
pub const MOVE_PLANES: usize = 80;
/// Knight promotions share the plain move's slot, so three pieces have slots of their own.
pub const PROMOTIONS: usize = 3;

/// The dense head's slots for plain moves, which come before its promotions.
const PLAIN_MOVES: usize = 1792;
/// The ways for a pawn to step onto the last rank.
const PROMOTING_STEPS: usize = 22;

/// For each square: its first slot in the dense head, and the squares that it can reach.
static DENSE_SLOTS: LazyLock<[(usize, u64); SQUARES]> = LazyLock::new(|| {
    let mut next = 0;
    Square::ALL.map(|from| {
        let (first, targets) = (next, reach(from));
        next += targets.count();
        (first, targets.0)
    })
});

/// The squares a queen's or a knight's move away.
pub fn reach(from: Square) -> Bitboard {
    attacks::queen_attacks(from, Bitboard::EMPTY) | attacks::knight_attacks(from)
}

/// The layout of a policy head's output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PolicyFormat {
    /// A list of all conceivable moves, by origin and then target.
    Dense,
    /// `[origin][plane]`, where the plane gives the direction and distance.
    Convolution,
    /// `[none, queen, rook or bishop][origin][target]`.
    Attention,
}

impl PolicyFormat {
    /// The slots of one position.
    pub fn slots(self) -> usize {
        match self {
            Self::Dense => PLAIN_MOVES + PROMOTING_STEPS * PROMOTIONS,
            Self::Convolution => SQUARES * MOVE_PLANES,
            Self::Attention => (1 + PROMOTIONS) * SQUARES * SQUARES,
        }
    }

    /// The slot of a legal move. Castling is the king taking its rook.
    pub fn slot(self, played: Move, view: View) -> usize {
        let (from, to) = (view.square(played.from()), view.square(played.to()));
        let pieces = [Role::Queen, Role::Rook, Role::Bishop];
        let promotion = pieces
            .iter()
            .position(|&role| played.promotion() == Some(role));
        let (files, ranks) = (to.file() - from.file(), to.rank() - from.rank());
        let sideways = (files.signum() + 1) as usize;
        match (self, promotion) {
            (Self::Dense, None) => {
                let (first, targets) = DENSE_SLOTS[from.to_usize()];
                first + (targets & ((1 << to.to_u32()) - 1)).count_ones() as usize
            }
            (Self::Dense, Some(piece)) => {
                let step = (3 * from.file().to_usize() + sideways).saturating_sub(1);
                PLAIN_MOVES + step * PROMOTIONS + piece
            }
            (Self::Convolution, None) => from.to_usize() * MOVE_PLANES + plane(files, ranks),
            // Here the order is rook, bishop, queen.
            (Self::Convolution, Some(piece)) => {
                from.to_usize() * MOVE_PLANES
                    + 64
                    + sideways * PROMOTIONS
                    + (piece + 2) % PROMOTIONS
            }
            (Self::Attention, _) => {
                let layer = promotion.map_or(0, |piece| piece + 1);
                (layer * SQUARES + from.to_usize()) * SQUARES + to.to_usize()
            }
        }
    }
}

/// Seven distances in each of eight directions, then eight knight's moves, clockwise from north.
fn plane(files: i32, ranks: i32) -> usize {
    let distance = files.abs().max(ranks.abs()).max(1);
    let plane = if (files * ranks).abs() == 2 {
        let eastern = if ranks > 0 { 2 - ranks } else { 1 - ranks };
        56 + if files > 0 { eastern } else { 7 - eastern }
    } else {
        let eastern = 2 - ranks.signum() * if files == 0 { 2 } else { 1 };
        7 * if files < 0 { 8 - eastern } else { eastern } + distance - 1
    };
    plane as usize
}
