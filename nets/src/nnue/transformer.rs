//! The first layer: a row of weights for each input, summed into an accumulator.
//!
//! A row or accumulator is its neurons followed by one line of 32-bit PSQT buckets, so that an
//! input's weights are one run of memory. Neurons have 16 bits, and their weights 8 or 16.

use bytemuck::cast_slice_mut;

use super::file::{Block, NetFile, NnueError, PSQT_BUCKETS};
use super::inputs::threats::ThreatIndex;
use super::inputs::{Inputs, Relations};
use super::rows::Rows;
use crate::simd::{LANES, Line};

pub struct Transformer {
    biases: Vec<Line>,
    pub men: Rows,
    /// Threats, then pawn pairs, if the net has any. These neurons' weights have 8 bits.
    pub relations: Rows,
    pub threat_index: Option<ThreatIndex>,
}

impl Transformer {
    /// Leaves the neurons in the file's order.
    pub fn decode(file: &NetFile, rules: Option<Relations>) -> Result<Self, NnueError> {
        let (format, width) = (file.format, file.format.width);
        let mut biases = vec![Line::ZERO; width / LANES + 1];
        let mut men = Rows::zeroed(format.inputs(Block::Men), biases.len())?;
        let mut relations = Rows::zeroed(format.inputs(Block::Relations), width / LANES / 2 + 1)?;

        file.biases().read_rows([neurons::<i16>(&mut biases)])?;
        file.read_blocks(Block::Men, men.iter_mut().map(neurons::<i16>))?;
        file.read_blocks(Block::Relations, relations.iter_mut().map(neurons::<i8>))?;
        let all = relations.iter_mut().chain(men.iter_mut());
        file.read_blocks(Block::Psqt, all.map(psqt))?;
        Ok(Self {
            biases,
            men,
            relations,
            threat_index: rules.as_ref().map(ThreatIndex::new),
        })
    }

    /// From the bytes of rows of `T`. Each input's linear weight goes in every bucket.
    pub fn from_rows<T: Copy + Into<i16>>(
        bias: &[T],
        weights: &[u8],
        linear: &[i32],
    ) -> Result<Self, NnueError> {
        let mut biases = vec![Line::ZERO; bias.len() / LANES + 1];
        for (neuron, &stored) in neurons::<i16>(&mut biases).iter_mut().zip(bias) {
            *neuron = stored.into();
        }
        let row_bytes = size_of_val(bias);
        let mut men = Rows::zeroed(linear.len(), row_bytes / size_of::<Line>() + 1)?;
        for ((row, weights), &linear) in men.iter_mut().zip(weights.chunks(row_bytes)).zip(linear) {
            neurons(row).copy_from_slice(weights);
            psqt(row).fill(linear);
        }
        Ok(Self {
            biases,
            men,
            relations: Rows::zeroed(0, 1)?,
            threat_index: None,
        })
    }

    /// Moves the neuron numbered `order[lane]` to each lane.
    pub fn reorder<I: Inputs>(&mut self, order: &[usize]) {
        reorder_rows::<i16>([&mut self.biases[..]].into_iter(), order);
        match I::HAS_BYTE_ROWS {
            true => reorder_rows::<i8>(self.men.iter_mut(), order),
            false => reorder_rows::<i16>(self.men.iter_mut(), order),
        }
        reorder_rows::<i8>(self.relations.iter_mut(), order);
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
