//! The sets of inputs: which rows of the first layer a board turns on.

mod men;
pub mod pawn_pairs;
pub mod threats;

use engine_core::{Color, Role, Square};

use super::board::Man;
pub use men::{HalfKa, HalfKaThreats, HalfKaThreatsPairs, HalfKp, MirroredMen, kingside_flip};

/// How one side sees the board, given where its king stands.
#[derive(Clone, Copy)]
pub struct View {
    pub side: Color,
    /// Below [`View::IDS`]. A side's views with the same id number their inputs alike.
    pub id: usize,
    /// Turns a square into the side's own frame by exclusive or.
    pub flip: usize,
    /// The first input of the king's bucket.
    pub first_input: usize,
}

impl View {
    pub const IDS: usize = 64;

    /// Relations keep the king on the queenside, where the inputs for men keep it opposite.
    #[inline(always)]
    fn square_in_relations(self, square: Square) -> usize {
        (square as usize ^ self.flip ^ 7) % 64
    }
}

/// A set of inputs. The methods must be `#[inline(always)]`, so that they are compiled for each
/// instruction set.
pub trait Inputs: 'static {
    const RELATIONS: Option<Relations> = None;
    /// Whether a man's weights have 8 bits, and not 16.
    const HAS_BYTE_ROWS: bool = false;

    fn view(side: Color, king: Square) -> View;

    /// The input that a man on a square turns on, if any.
    fn input(view: View, man: Man, square: Square) -> Option<usize>;
}

/// The inputs that two men turn on together: the threats, and after them the pawn pairs.
#[derive(Clone, Copy)]
pub struct Relations {
    /// For each kind of man, from pawn to king, the kinds that count as its targets.
    pub targets: [&'static [Role]; 6],
    pub pawn_pairs: bool,
}

impl Relations {
    /// Whether kings attack and are attacked. No net has the one without the other.
    #[inline(always)]
    fn involve_kings(&self) -> bool {
        !self.targets[Role::King as usize - 1].is_empty()
    }
}

/// Room for 32 men that each attack eight others. A pawn attacks two at most, and 16 pawns make
/// no more than 96 pairs.
pub const MAX_RELATIONS: usize = 32 * 8;

pub type RelationList = arrayvec::ArrayVec<u32, MAX_RELATIONS>;
