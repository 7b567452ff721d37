//! Turns the accumulators of one board into those of another.

use std::array::from_fn;

use arrayvec::ArrayVec;
use bytemuck::cast_slice;
use engine_core::Bitboard;

use super::board::Board;
use super::inputs::{Inputs, RelationList, View, pawn_pairs};
use super::transformer::Transformer;
use crate::simd::{Line, Simd};

/// Every accumulator's neurons are a multiple of this many lines.
const BLOCK: usize = 4;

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
    fn one_move<I: Inputs, S: Simd, const OFF: usize>(
        &mut self,
        simd: S,
        transformer: &Transformer,
        mut left: Bitboard,
        arrived: Bitboard,
    ) -> Option<()> {
        let stride = transformer.biases().len();
        let mut off: [[&[Line]; SIDES]; OFF] = [[&[]; SIDES]; OFF];
        for rows in &mut off {
            *rows = self.rows::<I>(transformer, self.boards[0], left)?;
            left.discard_first();
        }
        let on = self.rows::<I>(transformer, self.boards[1], arrived)?;

        for side in 0..SIDES {
            let source = &self.source[side * stride..][..stride];
            let target = &mut self.target[side * stride..][..stride];
            // Equal lengths let the compiler drop the loop's bounds checks.
            let blocks = stride / BLOCK;
            let mut off_blocks: [&[[Line; BLOCK]]; OFF] = [&[]; OFF];
            for (blocks_of_row, rows) in off_blocks.iter_mut().zip(&off) {
                *blocks_of_row = &rows[side].as_chunks().0[..blocks];
            }
            let on_blocks = &on[side].as_chunks::<BLOCK>().0[..blocks];
            let source_blocks = &source.as_chunks::<BLOCK>().0[..blocks];
            let target_blocks = &mut target.as_chunks_mut::<BLOCK>().0[..blocks];
            for block in 0..blocks {
                let mut tile: [_; BLOCK] = load(simd, &source_blocks[block]);
                for at in 0..BLOCK {
                    tile[at] = simd.add16(tile[at], simd.load(&on_blocks[block][at]));
                    for row in off_blocks {
                        tile[at] = simd.sub16(tile[at], simd.load(&row[block][at]));
                    }
                    target_blocks[block][at] = simd.store(tile[at]);
                }
            }

            let last = stride - 1;
            let mut psqt = simd.add32(simd.load(&source[last]), simd.load(&on[side][last]));
            for rows in &off {
                psqt = simd.sub32(psqt, simd.load(&rows[side][last]));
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
        // A constant array of empty lists would be zeroed in full at every update.
        let mut relations: [[_; SIDES]; 2] = from_fn(|_| from_fn(|_| RelationList::new()));
        if let (Some(rules), Some(index)) = (I::RELATIONS, &transformer.threat_index) {
            index.find_changes(&rules, self.views, self.boards, &mut relations);
            if rules.pawn_pairs {
                for ((lists, board), changed) in relations.iter_mut().zip(self.boards).zip(squares)
                {
                    pawn_pairs::list(index.count(), self.views, board, changed, lists);
                }
            }
        }
        let stride = transformer.biases().len();
        for (side, view) in self.views.into_iter().enumerate() {
            let mut men = [ArrayVec::<u32, 32>::new(), ArrayVec::new()];
            for ((inputs, board), squares) in men.iter_mut().zip(self.boards).zip(squares) {
                for square in squares {
                    if let Some(input) = I::input(view, board.man_at(square), square) {
                        inputs.push(input as u32);
                    }
                }
            }
            let changes = Changes {
                transformer,
                men: [&men[0], &men[1]],
                relations: [&relations[0][side], &relations[1][side]],
            };
            let source = &self.source[side * stride..][..stride];
            changes.apply(simd, source, &mut self.target[side * stride..][..stride]);
        }
    }
}

/// The inputs of one side that were turned off, and on.
struct Changes<'a> {
    transformer: &'a Transformer,
    men: [&'a [u32]; 2],
    relations: [&'a [u32]; 2],
}

impl Changes<'_> {
    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, source: &[Line], target: &mut [Line]) {
        let last = source.len() - 1;
        let mut at = 0;
        while S::HOLDS_16_LINES && at + 16 <= last {
            self.apply_to_tile::<S, 16>(simd, at, source, target);
            at += 16;
        }
        while at < last {
            self.apply_to_tile::<S, BLOCK>(simd, at, source, target);
            at += BLOCK;
        }

        let Transformer { men, relations, .. } = self.transformer;
        let mut psqt = simd.load(&source[last]);
        for (rows, [off, on]) in [(men, self.men), (relations, self.relations)] {
            for &input in off {
                psqt = simd.sub32(psqt, simd.load(rows.last_line(input)));
            }
            for &input in on {
                psqt = simd.add32(psqt, simd.load(rows.last_line(input)));
            }
        }
        target[last] = simd.store(psqt);
    }

    /// Applies every change to `N` lines, which stay in registers meanwhile.
    #[inline(always)]
    fn apply_to_tile<S: Simd, const N: usize>(
        &self,
        simd: S,
        at: usize,
        source: &[Line],
        target: &mut [Line],
    ) {
        let Transformer { men, relations, .. } = self.transformer;
        let mut tile: [_; N] = load(simd, &source[at..]);
        for &input in self.men[0] {
            for (sum, line) in tile.iter_mut().zip(men.part(input, at, N)) {
                *sum = simd.sub16(*sum, simd.load(line));
            }
        }
        for &input in self.men[1] {
            for (sum, line) in tile.iter_mut().zip(men.part(input, at, N)) {
                *sum = simd.add16(*sum, simd.load(line));
            }
        }
        for &input in self.relations[0] {
            let row = cast_slice(relations.part(input, at / 2, N / 2));
            for (sum, bytes) in tile.iter_mut().zip(row) {
                *sum = simd.sub16(*sum, simd.widen(bytes));
            }
        }
        for &input in self.relations[1] {
            let row = cast_slice(relations.part(input, at / 2, N / 2));
            for (sum, bytes) in tile.iter_mut().zip(row) {
                *sum = simd.add16(*sum, simd.widen(bytes));
            }
        }
        for (line, sum) in target[at..][..N].iter_mut().zip(tile) {
            *line = simd.store(sum);
        }
    }
}

#[inline(always)]
fn load<S: Simd, const N: usize>(simd: S, lines: &[Line]) -> [S::Vector; N] {
    let mut tile = [simd.zero(); N];
    for (vector, line) in tile.iter_mut().zip(&lines[..N]) {
        *vector = simd.load(line);
    }
    tile
}
