//! The first layer: a row of weights for each input, summed into an accumulator.
//!
//! A row or accumulator is its 16-bit neurons followed by one line of 32-bit PSQT buckets, so
//! that an input's weights are one run of memory.

use bytemuck::cast_slice_mut;

use super::file::{NetFile, NnueError, PSQT_BUCKETS};
use super::memory::Rows;
use super::threats::ThreatIndex;
use crate::simd::{LANES, Line};

pub struct Transformer {
    biases: Vec<Line>,
    pub men: Rows,
    /// Empty in a net without threat inputs. These neurons' weights have 8 bits.
    pub threats: Rows,
    pub threat_index: Option<ThreatIndex>,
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

    /// From the bytes of 16-bit biases and rows. Each input's linear weight goes in the first bucket.
    pub fn from_rows(bias: &[u8], weights: &[u8], linear: &[i32]) -> Result<Self, NnueError> {
        let mut biases = vec![Line::ZERO; bias.len() / size_of::<Line>() + 1];
        neurons(&mut biases).copy_from_slice(bias);
        let mut men = Rows::zeroed(linear.len(), biases.len())?;
        for ((row, weights), &linear) in men.iter_mut().zip(weights.chunks(bias.len())).zip(linear)
        {
            neurons(row).copy_from_slice(weights);
            psqt(row)[0] = linear;
        }
        Ok(Self {
            biases,
            men,
            threats: Rows::zeroed(0, 1)?,
            threat_index: None,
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
