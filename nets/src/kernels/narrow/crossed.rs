//! Products of 16-bit matrices with a third fewer multiplications, for cores that have adders to spare.
//!
//! By Winograd's identity of 1968, `a·w + b·v = (a + v)(b + w) - a·b - v·w`, and the last two terms
//! belong to a row and to a column alone. Two steps in three are crossed like that, which keeps the
//! adders as busy as the multipliers. The sums are those of the plain product, to the bit.

use bytemuck::cast_slice;

use super::{Left, Right, Tile, Words};
use crate::kernels::gemm::Epilogue;
use crate::kernels::{LINE, Simd};
use crate::simd::Line;

/// The largest input. With a weight added it still fits in 16 bits.
pub const LARGEST_INPUT: i16 = i16::MAX - super::weights::WORDS_LENGTH as i16;
pub const MOST_ROWS: usize = 48;
/// The lines across a panel.
const LINES: usize = 4;
/// The rows of a tile, whose operands take more registers than a plain one's.
const HEIGHT: usize = 4;

/// With few rows, the columns' terms would cost what is saved.
pub fn suits<S: Simd>(simd: S, left: &Left<'_>, right: &Right<'_>) -> bool {
    let rows = left.quads.len() / left.depth;
    S::HOLDS_16_LINES
        && simd.has_spare_adders()
        && right.columns.is_multiple_of(LINES * LINE)
        && rows.is_multiple_of(HEIGHT)
        && (3 * HEIGHT..=MOST_ROWS).contains(&rows)
}

/// The first two parts are crossed with each other, and the third is as long or longer.
#[inline(always)]
fn thirds<T>(steps: &[T]) -> [&[T]; 3] {
    let length = steps.len() / 24 * 8;
    let (first, rest) = steps.split_at(length);
    let (second, plain) = rest.split_at(length);
    [first, second, plain]
}

#[inline(always)]
fn row_term(row: &[u32]) -> i32 {
    let [first, second, _] = thirds(row);
    let mut sum = 0_i32;
    for (&a, &b) in cast_slice::<_, i16>(first)
        .iter()
        .zip(cast_slice::<_, i16>(second))
    {
        sum = sum.wrapping_add(i32::from(a) * i32::from(b));
    }
    sum
}

/// Negated, as the sums start from them.
#[inline(always)]
fn column_terms<S: Simd>(simd: S, panel: &[Line]) -> [Line; LINES] {
    let [first, second, _] = thirds(panel.as_chunks::<LINES>().0);
    let mut sums = [simd.zero(); LINES];
    for (first, second) in first.iter().zip(second) {
        for line in 0..LINES {
            sums[line] = simd.add_word_products(sums[line], simd.load(&first[line]), &second[line]);
        }
    }
    let mut terms = [Line::ZERO; LINES];
    for (term, sum) in terms.iter_mut().zip(sums) {
        *term = simd.store(simd.sub32(simd.zero(), sum));
    }
    terms
}

/// As [`super::multiply`], where it [`suits`] and no input is beyond [`LARGEST_INPUT`].
#[inline(never)]
pub fn multiply<S: Simd>(
    simd: S,
    left: Left<'_>,
    right: Right<'_>,
    epilogue: Epilogue<'_>,
    (output, stride): (&mut [f32], usize),
) {
    let (rows, mut of_rows) = (left.quads.len() / left.depth, [0; MOST_ROWS]);
    simd.enable(
        #[inline(always)]
        || {
            for (term, row) in of_rows.iter_mut().zip(left.quads.chunks_exact(left.depth)) {
                *term = row_term(row);
            }
        },
    );
    let panels = right.panels.chunks_exact(LINES * left.depth);
    for (column, panel) in (0..right.columns).step_by(LINES * LINE).zip(panels) {
        let of_columns = simd.enable(
            #[inline(always)]
            || column_terms(simd, panel),
        );
        let ahead = thirds(&left.quads[..left.depth])[0].len();
        for row in (0..rows).step_by(HEIGHT) {
            let tile = Tile {
                left: &left,
                right: &right,
                epilogue: &epilogue,
                panel,
                upcoming: panel.as_ptr_range().end.wrapping_add(row / HEIGHT * ahead),
                row,
                column,
                stride,
            };
            run(simd, &tile, (&of_rows[row..], &of_columns), output);
        }
    }
}

#[expect(
    clippy::needless_range_loop,
    reason = "counted loops unroll into registers"
)]
#[inline(always)]
fn run<S: Simd>(
    simd: S,
    tile: &Tile<'_>,
    (of_rows, of_columns): (&[i32], &[Line; LINES]),
    output: &mut [f32],
) {
    simd.enable(
        #[inline(always)]
        || {
            let steps = tile.panel.as_chunks::<LINES>().0;
            let [first, second, plain] = thirds(steps);
            let (length, depth) = (first.len(), steps.len());
            let quads = &tile.left.quads[tile.row * depth..][..HEIGHT * depth];
            // SAFETY: every row below is less than `HEIGHT`, and every step less than `depth`.
            let quad =
                |row: usize, step: usize| unsafe { *quads.get_unchecked(row * depth + step) };
            tile.prefetch_output::<S, HEIGHT, LINES>(simd, output);

            let mut sums = [[simd.zero(); LINES]; HEIGHT];
            for row in 0..HEIGHT {
                for line in 0..LINES {
                    let of_row = simd.splat(of_rows[row] as u32);
                    sums[row][line] = simd.sub32(simd.load(&of_columns[line]), of_row);
                }
            }
            for (step, ((w, v), u)) in first.iter().zip(second).zip(plain).enumerate() {
                simd.prefetch(tile.upcoming.wrapping_add(step).cast());
                for row in 0..HEIGHT {
                    let a = simd.splat(quad(row, step));
                    let b = simd.splat(quad(row, length + step));
                    for line in 0..LINES {
                        let left = simd.add16(a, simd.load(&v[line]));
                        let right = simd.store(simd.add16(b, simd.load(&w[line])));
                        sums[row][line] = simd.add_word_products(sums[row][line], left, &right);
                    }
                }
                for row in 0..HEIGHT {
                    let c = simd.splat(quad(row, 2 * length + step));
                    for line in 0..LINES {
                        sums[row][line] = simd.add_word_products(sums[row][line], c, &u[line]);
                    }
                }
            }
            for step in 3 * length..depth {
                for row in 0..HEIGHT {
                    for line in 0..LINES {
                        let (input, weights) = (simd.splat(quad(row, step)), &steps[step][line]);
                        sums[row][line] = simd.add_word_products(sums[row][line], input, weights);
                    }
                }
            }
            tile.finish_rows::<S, Words, HEIGHT, LINES>(simd, sums, output);
        },
    );
}
