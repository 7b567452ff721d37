//! The first layer: a row of weights for each input, summed into an accumulator.
//!
//! A row or accumulator is its 16-bit neurons followed by one line of 32-bit PSQT buckets, so
//! that an input's weights are one run of memory.

use arrayvec::ArrayVec;
use bytemuck::{cast_slice, cast_slice_mut};

use super::architecture::{Architecture, View};
use super::board::Board;
use super::file::{NetFile, NnueError, PSQT_BUCKETS};
use super::memory::Rows;
use super::simd::{LANES, Line, Simd};
use super::threats::{ThreatIndex, ThreatList};

type InputList = ArrayVec<u32, 64>;

/// Inputs that were turned off, and on.
#[derive(Default)]
struct Changes {
    men: [InputList; 2],
    threats: [ThreatList; 2],
}

pub struct Transformer {
    biases: Vec<Line>,
    men: Rows,
    /// Empty in a net without threat inputs. These neurons' weights have 8 bits.
    threats: Rows,
    threat_index: Option<ThreatIndex>,
}

impl Transformer {
    /// Leaves the neurons in the file's order.
    pub fn decode(file: &NetFile) -> Result<Self, NnueError> {
        let (format, width) = (file.format, file.format.width);
        let mut biases = vec![Line::ZERO; width / LANES + 1];
        let mut men = Rows::zeroed(format.man_inputs(), biases.len())?;
        let mut threats = Rows::zeroed(format.threat_inputs(), width / LANES / 2 + 1)?;

        file.biases().read_rows([neurons::<i16>(&mut biases)])?;
        file.man_weights()
            .read_rows(men.iter_mut().map(neurons::<i16>))?;
        file.threat_weights()
            .read_rows(threats.iter_mut().map(neurons::<i8>))?;
        if format.has_psqt() {
            file.psqt_weights()
                .read_rows(threats.iter_mut().chain(men.iter_mut()).map(psqt))?;
        }
        Ok(Self {
            biases,
            men,
            threats,
            threat_index: (format.threat_inputs() > 0).then(ThreatIndex::new),
        })
    }

    /// Moves the neuron numbered `order[lane]` to each lane.
    pub fn reorder(&mut self, order: &[usize]) {
        reorder_rows::<i16>(self.men.iter_mut().chain([&mut self.biases[..]]), order);
        reorder_rows::<i8>(self.threats.iter_mut(), order);
    }

    /// The accumulator of an empty board.
    pub fn biases(&self) -> &[Line] {
        &self.biases
    }

    pub fn width(&self) -> usize {
        (self.biases.len() - 1) * LANES
    }

    /// Makes `target` the accumulator of the second board, given that of the first in `source`.
    #[inline(always)]
    pub fn update<A: Architecture, S: Simd>(
        &self,
        simd: S,
        view: View,
        boards: [&Board; 2],
        source: &[Line],
        target: &mut [Line],
    ) {
        let mut changes = Changes::default();
        let changed = boards[0].differences(boards[1]);
        for (board, inputs) in boards.into_iter().zip(&mut changes.men) {
            for square in changed & board.occupied() {
                if let Some(input) = A::input(view, board.man_at(square), square) {
                    inputs.push(input as u32);
                }
            }
        }
        if let Some(index) = &self.threat_index {
            index.find_changes(view, boards, &mut changes.threats);
            return self.apply(simd, &changes, source, target);
        }
        let men = &self.men;
        match (&changes.men[0][..], &changes.men[1][..]) {
            (&[from], &[to]) => apply_move(simd, [men.row(from)], men.row(to), source, target),
            (&[a, b], &[to]) => {
                apply_move(simd, [men.row(a), men.row(b)], men.row(to), source, target)
            }
            _ => self.apply(simd, &changes, source, target),
        }
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, changes: &Changes, source: &[Line], target: &mut [Line]) {
        let last = source.len() - 1;
        let mut at = 0;
        while S::HOLDS_16_LINES && at + 16 <= last {
            self.apply_tile::<S, 16>(simd, changes, at, source, target);
            at += 16;
        }
        while at < last {
            self.apply_tile::<S, 4>(simd, changes, at, source, target);
            at += 4;
        }

        let mut sums = simd.load(&source[last]);
        for (rows, [off, on]) in [
            (&self.men, [&changes.men[0][..], &changes.men[1]]),
            (&self.threats, [&changes.threats[0], &changes.threats[1]]),
        ] {
            for &input in off {
                sums = simd.sub32(sums, simd.load(rows.last_line(input)));
            }
            for &input in on {
                sums = simd.add32(sums, simd.load(rows.last_line(input)));
            }
        }
        target[last] = simd.store(sums);
    }

    /// Applies every change to `N` lines, which stay in registers meanwhile.
    #[inline(always)]
    fn apply_tile<S: Simd, const N: usize>(
        &self,
        simd: S,
        changes: &Changes,
        at: usize,
        source: &[Line],
        target: &mut [Line],
    ) {
        let mut tile = [simd.zero(); N];
        for (sum, line) in tile.iter_mut().zip(&source[at..][..N]) {
            *sum = simd.load(line);
        }
        for &input in &changes.men[0] {
            for (sum, line) in tile.iter_mut().zip(self.men.part(input, at, N)) {
                *sum = simd.sub16(*sum, simd.load(line));
            }
        }
        for &input in &changes.men[1] {
            for (sum, line) in tile.iter_mut().zip(self.men.part(input, at, N)) {
                *sum = simd.add16(*sum, simd.load(line));
            }
        }
        for &input in &changes.threats[0] {
            let row = cast_slice(self.threats.part(input, at / 2, N / 2));
            for (sum, bytes) in tile.iter_mut().zip(row) {
                *sum = simd.sub16(*sum, simd.widen(bytes));
            }
        }
        for &input in &changes.threats[1] {
            let row = cast_slice(self.threats.part(input, at / 2, N / 2));
            for (sum, bytes) in tile.iter_mut().zip(row) {
                *sum = simd.add16(*sum, simd.widen(bytes));
            }
        }
        for (line, sum) in target[at..][..N].iter_mut().zip(tile) {
            *line = simd.store(sum);
        }
    }
}

/// One pass for a plain move, which turns one input off, or a capture, which turns off two.
#[inline(always)]
fn apply_move<S: Simd, const OFF: usize>(
    simd: S,
    mut off: [&[Line]; OFF],
    on: &[Line],
    source: &[Line],
    target: &mut [Line],
) {
    // Equal lengths let the compiler drop the loop's bounds checks.
    let last = source.len() - 1;
    let (on, target) = (&on[..source.len()], &mut target[..source.len()]);
    for row in &mut off {
        *row = &row[..source.len()];
    }
    let mut psqt = simd.add32(simd.load(&source[last]), simd.load(&on[last]));
    for row in off {
        psqt = simd.sub32(psqt, simd.load(&row[last]));
    }
    target[last] = simd.store(psqt);
    for at in 0..last {
        let mut sum = simd.add16(simd.load(&source[at]), simd.load(&on[at]));
        for row in off {
            sum = simd.sub16(sum, simd.load(&row[at]));
        }
        target[at] = simd.store(sum);
    }
}

fn neurons<T: bytemuck::Pod>(row: &mut [Line]) -> &mut [T] {
    let last = row.len() - 1;
    cast_slice_mut(&mut row[..last])
}

fn psqt(row: &mut [Line]) -> &mut [i32] {
    let last = row.len() - 1;
    &mut cast_slice_mut(&mut row[last..])[..PSQT_BUCKETS]
}

fn reorder_rows<'a, T: bytemuck::Pod>(rows: impl Iterator<Item = &'a mut [Line]>, order: &[usize]) {
    let mut original = vec![T::zeroed(); order.len()];
    for row in rows.map(neurons::<T>) {
        original.copy_from_slice(row);
        for (weight, &neuron) in row.iter_mut().zip(order) {
            *weight = original[neuron];
        }
    }
}
