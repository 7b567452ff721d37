//! Any number of inputs turned off and on, applied to one accumulator in one pass.

use std::array::from_fn;

use arrayvec::ArrayVec;
use bytemuck::cast_slice;
use engine_core::prefetch;

use super::inputs::{Inputs, MAX_RELATIONS};
use crate::simd::{Line, Simd};

/// Every accumulator's neurons are a multiple of this many lines.
pub const BLOCK: usize = 4;
/// The index of what is turned off, which is on the old board.
pub const OFF: usize = 0;
pub const ON: usize = 1;

/// The rows to subtract and to add, by the size of their weights.
pub struct Changes<'a> {
    words: [ArrayVec<&'a [Line], 32>; 2],
    bytes: [ArrayVec<&'a [Line], MAX_RELATIONS>; 2],
}

impl<'a> Changes<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        // A constant array of empty lists would be zeroed in full at every update.
        Self {
            words: from_fn(|_| ArrayVec::new()),
            bytes: from_fn(|_| ArrayVec::new()),
        }
    }

    #[inline(always)]
    pub fn add_man<I: Inputs>(&mut self, state: usize, row: &'a [Line]) {
        start_loading(row);
        match I::HAS_BYTE_ROWS {
            true => self.bytes[state].push(row),
            false => self.words[state].push(row),
        }
    }

    #[inline(always)]
    pub fn add_relation(&mut self, state: usize, row: &'a [Line]) {
        start_loading(row);
        self.bytes[state].push(row);
    }

    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, source: &[Line], target: &mut [Line]) {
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

        let mut psqt = simd.load(&source[last]);
        for rows in [&self.words[OFF][..], &self.bytes[OFF]] {
            for row in rows {
                psqt = simd.sub32(psqt, simd.load(&row[row.len() - 1]));
            }
        }
        for rows in [&self.words[ON][..], &self.bytes[ON]] {
            for row in rows {
                psqt = simd.add32(psqt, simd.load(&row[row.len() - 1]));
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
        let (words, bytes) = (at..at + N, at / 2..at / 2 + N / 2);
        let mut tile: [_; N] = load(simd, &source[at..]);
        for row in &self.words[OFF] {
            for (sum, line) in tile.iter_mut().zip(&row[words.clone()]) {
                *sum = simd.sub16(*sum, simd.load(line));
            }
        }
        for row in &self.words[ON] {
            for (sum, line) in tile.iter_mut().zip(&row[words.clone()]) {
                *sum = simd.add16(*sum, simd.load(line));
            }
        }
        for row in &self.bytes[OFF] {
            for (sum, half) in tile.iter_mut().zip(cast_slice(&row[bytes.clone()])) {
                *sum = simd.sub16(*sum, simd.widen(half));
            }
        }
        for row in &self.bytes[ON] {
            for (sum, half) in tile.iter_mut().zip(cast_slice(&row[bytes.clone()])) {
                *sum = simd.add16(*sum, simd.widen(half));
            }
        }
        for (line, sum) in target[words].iter_mut().zip(tile) {
            *line = simd.store(sum);
        }
    }
}

/// Fetches a row's first lines and its PSQT. The processor follows on by itself, and asking for
/// every line is no quicker.
#[inline(always)]
fn start_loading(row: &[Line]) {
    if let [first, second, .., psqt] = row {
        prefetch(first);
        prefetch(second);
        prefetch(psqt);
    }
}

#[inline(always)]
pub fn load<S: Simd, const N: usize>(simd: S, lines: &[Line]) -> [S::Vector; N] {
    let mut tile = [simd.zero(); N];
    for (vector, line) in tile.iter_mut().zip(&lines[..N]) {
        *vector = simd.load(line);
    }
    tile
}
