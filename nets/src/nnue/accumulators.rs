//! The first layer's sums along the line being searched, computed only when a score needs them.
//!
//! Every accumulator is kept with the board that it belongs to, and a new one is made from the
//! difference between two boards. So special moves need no code, skipped plies fuse into one
//! update, and no order of calls can give a wrong sum.

use engine_core::{Color, Position};

use super::architecture::{Architecture, View};
use super::board::Board;
use super::simd::{Line, Simd};
use super::transformer::Transformer;

const INITIAL_PLIES: usize = 32;

#[derive(Clone, Copy, Default)]
struct Frame {
    board: Board,
    /// Whether each side's accumulator is that of `board`.
    ready: [bool; 2],
    /// Null moves made on top of this frame, which share it.
    passes: u32,
}

impl Frame {
    /// Keeps the accumulators if the board is the same, as when a move is searched again.
    #[inline(always)]
    fn show(&mut self, board: Board) {
        let same = self.board.differences(&board).is_empty();
        self.ready = [self.ready[0] & same, self.ready[1] & same];
        self.board = board;
    }
}

pub struct Accumulators {
    /// Lines in one accumulator.
    stride: usize,
    frames: Vec<Frame>,
    top: usize,
    /// Two accumulators for each frame.
    sums: Vec<Line>,
    /// For each view of each side, the board last refreshed in it. A king move changes every
    /// input, but few men have moved since the king last stood there.
    cached_boards: Vec<Board>,
    cached_sums: Vec<Line>,
}

impl Accumulators {
    pub fn new(transformer: &Transformer) -> Self {
        let empty = transformer.biases();
        Self {
            stride: empty.len(),
            frames: vec![Frame::default(); INITIAL_PLIES],
            top: 0,
            sums: empty.repeat(2 * INITIAL_PLIES),
            cached_boards: vec![Board::default(); 2 * View::IDS],
            cached_sums: empty.repeat(2 * View::IDS),
        }
    }

    #[inline]
    pub fn reset(&mut self, root: Board) {
        self.enter(0, root);
    }

    #[inline]
    pub fn push(&mut self, board: Board) {
        if self.top + 1 == self.frames.len() {
            self.grow();
        }
        self.enter(self.top + 1, board);
    }

    #[inline]
    pub fn pass(&mut self) {
        self.frames[self.top].passes += 1;
    }

    #[inline]
    pub fn pop(&mut self) {
        match &mut self.frames[self.top].passes {
            0 => self.top = self.top.saturating_sub(1),
            passes => *passes -= 1,
        }
    }

    #[inline(always)]
    fn enter(&mut self, ply: usize, board: Board) {
        self.top = ply;
        let frame = &mut self.frames[ply];
        frame.show(board);
        frame.passes = 0;
    }

    #[cold]
    fn grow(&mut self) {
        let plies = self.frames.len() + INITIAL_PLIES;
        self.frames.resize(plies, Frame::default());
        self.sums.resize(2 * plies * self.stride, Line::ZERO);
    }

    /// The accumulators of the side to move and of its opponent, at the end of the line.
    #[inline(always)]
    pub fn at<A: Architecture, S: Simd>(
        &mut self,
        net: &A,
        simd: S,
        position: &Position,
    ) -> [&[Line]; 2] {
        let top = self.top;
        self.frames[top].show(Board::of(position));
        for side in Color::ALL {
            if self.frames[top].ready[side as usize] {
                continue;
            }
            let view = A::view(side, position.king(side));
            // The parent is worth computing, since its other children will start from it.
            let parent_too = top > 0
                && !self.frames[top - 1].ready[side as usize]
                && self.has_view::<A>(top - 1, view);
            for ply in top - usize::from(parent_too)..top + 1 {
                self.compute(net, simd, ply, view);
            }
        }
        let sums = |side| &self.sums[self.offset(top, side)..][..self.stride];
        [sums(position.turn()), sums(!position.turn())]
    }

    #[inline(always)]
    fn offset(&self, ply: usize, side: Color) -> usize {
        (2 * ply + side as usize) * self.stride
    }

    #[inline(always)]
    fn has_view<A: Architecture>(&self, ply: usize, view: View) -> bool {
        A::view(view.side, self.frames[ply].board.king(view.side)).id == view.id
    }

    /// The last ply before `ply` that has an accumulator, unless the view has changed since.
    #[inline(always)]
    fn ready_ancestor<A: Architecture>(&self, mut ply: usize, view: View) -> Option<usize> {
        while ply > 0 && self.has_view::<A>(ply - 1, view) {
            ply -= 1;
            if self.frames[ply].ready[view.side as usize] {
                return Some(ply);
            }
        }
        None
    }

    #[inline(always)]
    fn compute<A: Architecture, S: Simd>(&mut self, net: &A, simd: S, ply: usize, view: View) {
        let (side, stride) = (view.side, self.stride);
        let slot = side as usize * View::IDS + view.id;
        let ancestor = self.ready_ancestor::<A>(ply, view);
        let target_offset = self.offset(ply, side);
        let (earlier, rest) = self.sums.split_at_mut(target_offset);
        let (old_board, source) = match ancestor {
            Some(from) => (
                &self.frames[from].board,
                &earlier[target_offset - 2 * (ply - from) * stride..],
            ),
            None => (
                &self.cached_boards[slot],
                &self.cached_sums[slot * stride..],
            ),
        };
        let (board, target) = (&self.frames[ply].board, &mut rest[..stride]);
        let transformer = net.transformer();
        transformer.update::<A, S>(simd, view, [old_board, board], &source[..stride], target);
        if ancestor.is_none() {
            self.cached_boards[slot] = *board;
            self.cached_sums[slot * stride..][..stride].copy_from_slice(target);
        }
        self.frames[ply].ready[side as usize] = true;
    }
}
