//! The first layer's sums along the line being searched, computed only when a score needs them.
//!
//! Every accumulator is kept with the board that it belongs to, and a new one is made from the
//! difference between two boards. So special moves need no code, skipped plies fuse into one
//! update, and no order of calls can give a wrong sum.

use engine_core::{Color, Position};

use super::board::Board;
use super::inputs::{Inputs, View};
use super::transformer::Transformer;
use super::update::Update;
use crate::simd::{Line, Simd};

const INITIAL_PLIES: usize = 32;

#[derive(Clone, Copy, Default)]
struct Frame {
    board: Board,
    /// Whether the accumulators are those of `board`.
    ready: bool,
    /// Null moves made on top of this frame, which share it.
    passes: u32,
}

impl Frame {
    /// Keeps the accumulators if the board is the same, as when a move is searched again.
    #[inline(always)]
    fn show(&mut self, board: Board) {
        self.ready &= self.board.differences(&board).is_empty();
        self.board = board;
    }
}

pub struct Accumulators {
    /// Lines in one accumulator.
    stride: usize,
    frames: Vec<Frame>,
    top: usize,
    /// Two accumulators for each frame: Black's, then White's.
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
    pub fn at<I: Inputs, S: Simd>(
        &mut self,
        transformer: &Transformer,
        simd: S,
        position: &Position,
    ) -> [&[Line]; 2] {
        let top = self.top;
        self.frames[top].show(Board::of(position));
        if !self.frames[top].ready {
            // The parent is worth computing, since its other children will start from it.
            for ply in top.saturating_sub(1)..top + 1 {
                if !self.frames[ply].ready {
                    self.compute::<I, S>(transformer, simd, ply);
                }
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
    fn view<I: Inputs>(&self, ply: usize, side: Color) -> View {
        I::view(side, self.frames[ply].board.king(side))
    }

    /// The last ply before `ply` that has an accumulator, unless the view has changed since.
    #[inline(always)]
    fn ready_ancestor<I: Inputs>(&self, mut ply: usize, view: View) -> Option<usize> {
        while ply > 0 && self.view::<I>(ply - 1, view.side).id == view.id {
            ply -= 1;
            if self.frames[ply].ready {
                return Some(ply);
            }
        }
        None
    }

    #[inline(always)]
    fn compute<I: Inputs, S: Simd>(&mut self, transformer: &Transformer, simd: S, ply: usize) {
        let views = [
            self.view::<I>(ply, Color::Black),
            self.view::<I>(ply, Color::White),
        ];
        let ancestors = [
            self.ready_ancestor::<I>(ply, views[0]),
            self.ready_ancestor::<I>(ply, views[1]),
        ];
        if let [Some(from), Some(_)] = ancestors {
            self.advance::<I, S, 2>(transformer, simd, views, from, ply);
        } else {
            for (view, ancestor) in views.into_iter().zip(ancestors) {
                match ancestor {
                    Some(from) => self.advance::<I, S, 1>(transformer, simd, [view], from, ply),
                    None => self.refresh::<I, S>(transformer, simd, view, ply),
                }
            }
        }
        self.frames[ply].ready = true;
    }

    /// Computes one side's accumulator, or Black's and White's, from those of an earlier ply.
    #[inline(always)]
    fn advance<I: Inputs, S: Simd, const SIDES: usize>(
        &mut self,
        transformer: &Transformer,
        simd: S,
        views: [View; SIDES],
        from: usize,
        to: usize,
    ) {
        let (source, target) = (
            self.offset(from, views[0].side),
            self.offset(to, views[0].side),
        );
        let (earlier, later) = self.sums.split_at_mut(target);
        let update = Update {
            views,
            boards: [&self.frames[from].board, &self.frames[to].board],
            source: &earlier[source..][..SIDES * self.stride],
            target: &mut later[..SIDES * self.stride],
        };
        update.run::<I, S>(simd, transformer);
    }

    #[inline(always)]
    fn refresh<I: Inputs, S: Simd>(
        &mut self,
        transformer: &Transformer,
        simd: S,
        view: View,
        ply: usize,
    ) {
        let (slot, offset) = (
            view.side as usize * View::IDS + view.id,
            self.offset(ply, view.side),
        );
        let cached = &mut self.cached_sums[slot * self.stride..][..self.stride];
        let target = &mut self.sums[offset..][..self.stride];
        let board = self.frames[ply].board;
        let update = Update {
            views: [view],
            boards: [&self.cached_boards[slot], &board],
            source: cached,
            target,
        };
        update.run::<I, S>(simd, transformer);
        cached.copy_from_slice(target);
        self.cached_boards[slot] = board;
    }
}
