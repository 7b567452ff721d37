//! What each ply of the current line leaves for the plies around it.

use arrayvec::ArrayVec;
use engine_core::Move;
use engine_core::value::{MAX_PLY, Value};

use crate::ordering::{Continuations, NO_MOVE};

/// How many plies before a node its continuation histories reach.
pub(crate) const LOOKBACK: usize = 6;
const FRAMES: usize = 256;
const _: () = assert!(MAX_PLY + 2 + LOOKBACK < FRAMES);

#[derive(Clone, Copy)]
pub(crate) struct Frame {
    /// The corrected static score. `None` in check.
    pub static_value: Option<Value>,
    /// The move being searched. Null for a pass.
    pub played: Move,
    /// Its continuation row.
    pub row: u16,
    /// Its butterfly counter, if it is a quiet move of the main search.
    pub butterfly: Option<u16>,
    /// Its noisy counter, if it is a capture or promotion of the main search.
    pub noisy: Option<u16>,
    /// How many moves this node has reached, counting that one.
    pub move_count: u8,
    pub was_pv: bool,
    pub killer: Move,
    /// Cutoffs at this ply under the current grandparent.
    pub cutoffs: u8,
}

impl Frame {
    const BLANK: Self = Self {
        static_value: None,
        played: Move::NULL,
        row: NO_MOVE as u16,
        butterfly: None,
        noisy: None,
        move_count: 0,
        was_pv: false,
        killer: Move::NULL,
        cutoffs: 0,
    };
}

/// A ring of frames: the plies before the root wrap round to its far end.
pub(crate) struct Stack {
    frames: [Frame; FRAMES],
    variations: Vec<ArrayVec<Move, MAX_PLY>>,
}

impl Stack {
    pub fn new() -> Self {
        Self {
            frames: [Frame::BLANK; FRAMES],
            variations: vec![ArrayVec::new(); MAX_PLY + 1],
        }
    }

    /// Blanks every frame that a search reads before writing.
    pub fn reset(&mut self) {
        self.frames[..2].fill(Frame::BLANK);
        self.frames[FRAMES - LOOKBACK..].fill(Frame::BLANK);
    }

    #[inline(always)]
    pub fn at(&mut self, ply: usize) -> &mut Frame {
        &mut self.frames[ply % FRAMES]
    }

    #[inline(always)]
    pub fn before(&self, ply: usize, plies_back: usize) -> &Frame {
        &self.frames[ply.wrapping_sub(plies_back) % FRAMES]
    }

    /// The rows of the moves that led to the node at `ply`.
    #[inline(always)]
    pub fn continuations(&self, ply: usize) -> Continuations {
        let row = |plies_back| usize::from(self.before(ply, plies_back).row);
        [row(1), row(2), row(4), row(LOOKBACK)]
    }

    pub fn variation(&self, ply: usize) -> &[Move] {
        &self.variations[ply]
    }

    #[inline(always)]
    pub fn clear_variation(&mut self, ply: usize) {
        self.variations[ply].clear();
    }

    /// Makes the variation at `ply` this move followed by the next ply's.
    pub fn extend_variation(&mut self, ply: usize, best: Move) {
        let (upper, lower) = self.variations.split_at_mut(ply + 1);
        upper[ply].clear();
        upper[ply].push(best);
        upper[ply].extend(lower[0].iter().copied());
    }
}
