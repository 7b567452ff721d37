//! Turns the accumulators of one board into those of another.

use std::array::from_fn;

use bytemuck::cast_slice;
use engine_core::Bitboard;

use super::board::Board;
use super::changes::{BLOCK, Changes, OFF, ON, load};
use super::inputs::{Inputs, RelationList, View, pawn_pairs};
use super::transformer::Transformer;
use crate::simd::{Line, Simd};

/// The work for one side, or for both at once, which overlaps their cache misses.
pub struct Update<'a, const SIDES: usize> {
    pub views: [View; SIDES],
    /// The old board and the new.
    pub boards: [&'a Board; 2],
    /// The old board's accumulator for each view, one after the other.
    pub source: &'a [Line],
    pub target: &'a mut [Line],
}

impl<const SIDES: usize> Update<'_, SIDES> {
    /// A function of its own, since a copy in each caller would take minutes to compile.
    #[inline(never)]
    pub fn run<I: Inputs, S: Simd>(self, simd: S, transformer: &Transformer) {
        simd.enable(
            #[inline(always)]
            || self.choose_kernel::<I, S>(simd, transformer),
        );
    }

    #[inline(always)]
    fn choose_kernel<I: Inputs, S: Simd>(mut self, simd: S, transformer: &Transformer) {
        let [old, new] = self.boards;
        let changed = old.differences(new);
        let (left, arrived) = (changed & old.occupied(), changed & new.occupied());
        let done = match (left.count(), arrived.count(), I::RELATIONS) {
            (1, 1, None) => self.one_move::<I, S, 1>(simd, transformer, left, arrived),
            (2, 1, None) => self.one_move::<I, S, 2>(simd, transformer, left, arrived),
            _ => None,
        };
        if done.is_none() {
            self.any_change::<I, S>(simd, transformer, [left, arrived]);
        }
    }

    /// A plain move turns one input on and one off, and a capture turns a second off. Declines if
    /// one of the men is no input.
    #[inline(always)]
    fn one_move<I: Inputs, S: Simd, const LEFT: usize>(
        &mut self,
        simd: S,
        transformer: &Transformer,
        mut left: Bitboard,
        arrived: Bitboard,
    ) -> Option<()> {
        let stride = transformer.biases().len();
        let mut off: [[&[Line]; SIDES]; LEFT] = [[&[]; SIDES]; LEFT];
        for rows in &mut off {
            *rows = self.rows::<I>(transformer, self.boards[OFF], left)?;
            left.discard_first();
        }
        let on = self.rows::<I>(transformer, self.boards[ON], arrived)?;

        for side in 0..SIDES {
            let source = &self.source[side * stride..][..stride];
            let target = &mut self.target[side * stride..][..stride];
            // Equal lengths let the compiler drop the loop's bounds checks.
            let blocks = stride / BLOCK;
            let lines = blocks * BLOCK / (1 + usize::from(I::HAS_BYTE_ROWS));
            let mut off_rows: [&[Line]; LEFT] = [&[]; LEFT];
            for (row, rows) in off_rows.iter_mut().zip(&off) {
                *row = &rows[side][..lines];
            }
            let on_row = &on[side][..lines];
            let source_blocks = &source.as_chunks::<BLOCK>().0[..blocks];
            let target_blocks = &mut target.as_chunks_mut::<BLOCK>().0[..blocks];
            for block in 0..blocks {
                let mut tile: [_; BLOCK] = load(simd, &source_blocks[block]);
                for at in 0..BLOCK {
                    tile[at] = simd.add16(tile[at], weights::<I, S>(simd, on_row, block, at));
                    for row in off_rows {
                        tile[at] = simd.sub16(tile[at], weights::<I, S>(simd, row, block, at));
                    }
                    target_blocks[block][at] = simd.store(tile[at]);
                }
            }

            let last = stride - 1;
            let mut psqt = simd.add32(simd.load(&source[last]), simd.load(&on[side][lines]));
            for rows in &off {
                psqt = simd.sub32(psqt, simd.load(&rows[side][lines]));
            }
            target[last] = simd.store(psqt);
        }
        Some(())
    }

    /// The weights, in each view, of the man on the first of `squares`.
    #[inline(always)]
    fn rows<'t, I: Inputs>(
        &self,
        transformer: &'t Transformer,
        board: &Board,
        squares: Bitboard,
    ) -> Option<[&'t [Line]; SIDES]> {
        let square = squares.first()?;
        let mut rows: [&[Line]; SIDES] = [&[]; SIDES];
        for (row, view) in rows.iter_mut().zip(self.views) {
            *row = transformer
                .men
                .row(I::input(view, board.man_at(square), square)? as u32);
        }
        Some(rows)
    }

    #[inline(always)]
    fn any_change<I: Inputs, S: Simd>(
        self,
        simd: S,
        transformer: &Transformer,
        squares: [Bitboard; 2],
    ) {
        let mut changes: [_; SIDES] = from_fn(|_| Changes::new());
        // What is turned on comes first, since it is the less likely to be in the cache.
        for state in [ON, OFF] {
            for square in squares[state] {
                let man = self.boards[state].man_at(square);
                for (view, changes) in self.views.into_iter().zip(&mut changes) {
                    if let Some(input) = I::input(view, man, square) {
                        changes.add_man::<I>(state, transformer.men.row(input as u32));
                    }
                }
            }
        }
        if let (Some(rules), Some(index)) = (I::RELATIONS, &transformer.threat_index) {
            let changed = squares[OFF] | squares[ON];
            for state in [ON, OFF] {
                let board = self.boards[state];
                let mut lists = from_fn(|_| RelationList::new());
                index.list(&rules, self.views, board, changed, &mut lists);
                if rules.pawn_pairs {
                    pawn_pairs::list(index.count(), self.views, board, changed, &mut lists);
                }
                for (list, changes) in lists.iter().zip(&mut changes) {
                    for &input in list {
                        changes.add_relation(state, transformer.relations.row(input));
                    }
                }
            }
        }
        let stride = transformer.biases().len();
        for (side, changes) in changes.iter().enumerate() {
            let source = &self.source[side * stride..][..stride];
            changes.apply(simd, source, &mut self.target[side * stride..][..stride]);
        }
    }
}

/// A man's weights for one line of an accumulator.
#[inline(always)]
fn weights<I: Inputs, S: Simd>(simd: S, row: &[Line], block: usize, at: usize) -> S::Vector {
    match I::HAS_BYTE_ROWS {
        true => simd.widen(&cast_slice(&row.as_chunks::<{ BLOCK / 2 }>().0[block])[at]),
        false => simd.load(&row.as_chunks::<BLOCK>().0[block][at]),
    }
}
