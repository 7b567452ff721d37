//! Matrix products in 8 or 16 bits.
//!
//! A *quad* is four bytes of neighbouring numbers, and one instruction adds the products of two quads
//! to a 32-bit sum. The right-hand side is cut into panels as in [`gemm`](super::gemm).

mod crossed;
pub mod dense;
#[cfg(test)]
mod tests;
pub mod weights;

use bytemuck::cast;

use super::gemm::{Epilogue, tile_height};
use super::{Floats, LINE, Simd};
use crate::simd::Line;

/// Added to a step, so that numbers that are all alike have one.
pub const TINY: f32 = 1e-20;

/// The kind of number in a quad.
pub trait Narrow {
    /// Whether the sums are integers, and not floats.
    const IS_INTEGER: bool = true;

    /// Runs `work`, compiled for [`Narrow::add_products`].
    #[inline(always)]
    fn enable<S: Simd, R>(simd: S, work: impl FnOnce() -> R) -> R {
        simd.enable(work)
    }

    /// # Safety
    /// It is called within [`Narrow::enable`].
    unsafe fn add_products<S: Simd>(
        simd: S,
        sums: S::Vector,
        left: S::Vector,
        right: &Line,
    ) -> S::Vector;
}

/// Unsigned bytes on the left, and signed ones on the right.
pub struct Bytes;
/// Signed 16-bit integers.
pub struct Words;
/// The upper halves of floats.
pub struct Bf16;

impl Narrow for Bytes {
    #[inline(always)]
    unsafe fn add_products<S: Simd>(
        simd: S,
        sums: S::Vector,
        left: S::Vector,
        right: &Line,
    ) -> S::Vector {
        simd.add_byte_products(sums, left, right)
    }
}

impl Narrow for Words {
    #[inline(always)]
    unsafe fn add_products<S: Simd>(
        simd: S,
        sums: S::Vector,
        left: S::Vector,
        right: &Line,
    ) -> S::Vector {
        simd.add_word_products(sums, left, right)
    }
}

impl Narrow for Bf16 {
    const IS_INTEGER: bool = false;

    #[inline(always)]
    fn enable<S: Simd, R>(simd: S, work: impl FnOnce() -> R) -> R {
        simd.enable_bf16(work)
    }

    #[inline(always)]
    unsafe fn add_products<S: Simd>(
        simd: S,
        sums: S::Vector,
        left: S::Vector,
        right: &Line,
    ) -> S::Vector {
        // SAFETY: passed on from the caller.
        unsafe { simd.add_bf16_products(sums, left, right) }
    }
}

/// Rows of quads, with no gaps.
#[derive(Clone, Copy)]
pub struct Left<'a> {
    pub quads: &'a [u32],
    /// The quads in a row.
    pub depth: usize,
    /// For each row, what a step of its numbers is worth and what zero stands for. Without them,
    /// these are one and zero.
    pub ranges: Option<&'a [[f32; 2]]>,
}

/// Panels, of a multiple of 16 columns.
#[derive(Clone, Copy)]
pub struct Right<'a> {
    pub panels: &'a [Line],
    pub columns: usize,
    /// For integers, what a step is worth in each column, and then each column's total.
    pub scales: &'a [f32],
}

/// The lines across a full panel.
pub const fn panel_lines<S: Simd>() -> usize {
    if S::HOLDS_16_LINES { 4 } else { 1 }
}

/// Each panel's first column, and the lines across it.
pub fn panels<S: Simd>(columns: usize) -> impl Iterator<Item = (usize, usize)> {
    let mut first = 0;
    std::iter::from_fn(move || {
        let lines = 1
            << ((columns - first) / LINE)
                .min(panel_lines::<S>())
                .checked_ilog2()?;
        first += lines * LINE;
        Some((first - lines * LINE, lines))
    })
}

/// The product, into rows that lie `stride` apart. Only the floor of the activation is applied.
#[inline(never)]
pub fn multiply<S: Simd, N: Narrow>(
    simd: S,
    left: Left<'_>,
    right: Right<'_>,
    epilogue: Epilogue<'_>,
    (output, stride): (&mut [f32], usize),
) {
    let rows = left.quads.len() / left.depth;
    for (column, lines) in panels::<S>(right.columns) {
        let panel = &right.panels[column / LINE * left.depth..][..lines * left.depth];
        let (mut row, mut prefetched) = (0, 0);
        while row < rows {
            let height = tile_height(rows - row);
            let tile = Tile {
                left: &left,
                right: &right,
                epilogue: &epilogue,
                panel,
                // Weights are stored in the order of their use, so the next panel follows this one.
                upcoming: panel.as_ptr_range().end.wrapping_add(prefetched),
                row,
                column,
                stride,
            };
            macro_rules! shapes {
                ($($rows:literal)+) => {
                    match (height, lines) {
                        $(
                            ($rows, 4) if const { S::HOLDS_16_LINES } => tile.run::<S, N, $rows, 4>(simd, output),
                            ($rows, 2) if const { S::HOLDS_16_LINES } => tile.run::<S, N, $rows, 2>(simd, output),
                            ($rows, 1) => tile.run::<S, N, $rows, 1>(simd, output),
                        )+
                        _ => unreachable!("no tile has this shape"),
                    }
                };
            }
            shapes!(1 2 4 6);
            if prefetched + left.depth < panel.len() {
                prefetched += left.depth;
            }
            row += height;
        }
    }
}

/// A few rows times one panel.
struct Tile<'a> {
    left: &'a Left<'a>,
    right: &'a Right<'a>,
    epilogue: &'a Epilogue<'a>,
    panel: &'a [Line],
    upcoming: *const Line,
    row: usize,
    column: usize,
    stride: usize,
}

#[expect(
    clippy::needless_range_loop,
    reason = "counted loops unroll into registers"
)]
impl Tile<'_> {
    #[inline(always)]
    fn run<S: Simd, N: Narrow, const ROWS: usize, const LINES: usize>(
        &self,
        simd: S,
        output: &mut [f32],
    ) {
        N::enable(
            simd,
            #[inline(always)]
            || {
                let (steps, depth) = (self.panel.as_chunks::<LINES>().0, self.left.depth);
                let mut rows = [&self.left.quads[..0]; ROWS];
                for row in 0..ROWS {
                    rows[row] = &self.left.quads[(self.row + row) * depth..][..steps.len()];
                }
                self.prefetch_output::<S, ROWS, LINES>(simd, output);
                let mut sums = [[simd.zero(); LINES]; ROWS];
                for step in 0..steps.len() {
                    simd.prefetch(self.upcoming.wrapping_add(step).cast());
                    for row in 0..ROWS {
                        let quad = simd.splat(rows[row][step]);
                        for line in 0..LINES {
                            let weights = &steps[step][line];
                            // SAFETY: this is within `N::enable`.
                            sums[row][line] =
                                unsafe { N::add_products(simd, sums[row][line], quad, weights) };
                        }
                    }
                }
                self.finish_rows::<S, N, ROWS, LINES>(simd, sums, output);
            },
        );
    }

    /// A wide layer's output is rarely cached, and the sums take long enough to fetch it.
    #[inline(always)]
    fn prefetch_output<S: Simd, const ROWS: usize, const LINES: usize>(
        &self,
        simd: S,
        output: &[f32],
    ) {
        if self.epilogue.bias.is_some() {
            for start in (self.row..self.row + ROWS).map(|row| row * self.stride + self.column) {
                for place in (start..).step_by(LINE).take(LINES) {
                    simd.prefetch(output.as_ptr().wrapping_add(place));
                    if let Some(skip) = self.epilogue.skip {
                        simd.prefetch(skip.as_ptr().wrapping_add(place));
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn finish_rows<S: Simd, N: Narrow, const ROWS: usize, const LINES: usize>(
        &self,
        simd: S,
        sums: [[S::Vector; LINES]; ROWS],
        output: &mut [f32],
    ) {
        // Written out, since a loop that is not unrolled would keep the sums in memory throughout.
        macro_rules! finish {
            ($($row:literal)+) => {$(
                if let Some(&sums) = sums.get($row) {
                    self.finish::<S, N, LINES>(simd, self.row + $row, sums, output);
                }
            )+};
        }
        finish!(0 1 2 3 4 5);
    }

    #[inline(always)]
    fn finish<S: Simd, N: Narrow, const LINES: usize>(
        &self,
        simd: S,
        row: usize,
        sums: [S::Vector; LINES],
        output: &mut [f32],
    ) {
        let (start, width) = (row * self.stride + self.column, LINES * LINE);
        let mut lines = [[0.0; LINE]; LINES];
        for line in 0..LINES {
            lines[line] = cast(simd.store(sums[line]));
        }
        let values = lines.as_flattened_mut();
        macro_rules! change {
            ($sources:expr, |$value:ident, $others:pat_param| $result:expr) => {
                simd.update(
                    values,
                    $sources,
                    #[inline(always)]
                    |$value, $others| $result,
                )
            };
        }
        if N::IS_INTEGER {
            let scales = &self.right.scales[self.column..];
            change!([scales], |sum, [scale]| sum.read_as_integers() * scale);
            if let Some(ranges) = self.left.ranges {
                let (step, zero) = (simd.spread(ranges[row][0]), simd.spread(ranges[row][1]));
                let totals = &scales[self.right.columns..];
                change!([totals], |sum, [total]| sum.mul_add(step, total * zero));
            }
        }
        if let Some(bias) = self.epilogue.bias {
            change!([&bias[self.column..]], |sum, [bias]| sum + bias);
        }
        if let Some(skip) = self.epilogue.skip {
            change!([&skip[start..]], |sum, [skip]| sum + skip);
        }
        let floor = simd.spread(self.epilogue.activation.floor());
        simd.update(
            &mut output[start..][..width],
            [values],
            #[inline(always)]
            |_, [value]| value.at_least(floor),
        );
    }
}
