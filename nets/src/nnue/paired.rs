//! Nets whose first layer multiplies its neurons in pairs: Stockfish's from 15.1, and Tribune's.

use std::marker::PhantomData;
use std::sync::Arc;

use bytemuck::cast_ref;
use engine_core::Position;

use super::architecture::Architecture;
use super::file::{NetFile, NnueError, PSQT_BUCKETS};
use super::inputs::Inputs;
use super::layers::Scratch;
use super::scale::Scale;
use super::stacks::{Stack, StoredStack};
use super::transformer::Transformer;
use super::{Network, Output, sparsity};
use crate::simd::{LANES, Line, QUADS, Simd, packed_lane};

/// The first layer's neurons are clipped to `BITS` bits.
pub struct Paired<I, const BITS: i32, T> {
    description: String,
    transformer: Transformer,
    /// One for each bucket of the number of men.
    stacks: Vec<T>,
    scale: Scale,
    inputs: PhantomData<fn() -> I>,
}

impl<I: Inputs, const BITS: i32, T: StoredStack> Paired<I, BITS, T> {
    pub fn decode(file: &NetFile) -> Result<Network, NnueError> {
        let (format, transformer) = (file.format, Transformer::decode(file, I::RELATIONS)?);
        Self::assemble(format.to_string(), format.scale(), transformer, |order| {
            let mut numbers = file.layers();
            let stacks = (0..PSQT_BUCKETS).map(|_| {
                format.check_layers(&mut numbers)?;
                T::decode(&mut numbers, order)
            });
            let stacks = stacks.collect::<Result<Vec<T>, NnueError>>()?;
            T::check(&stacks).map(|()| stacks)
        })
    }
}

impl<I: Inputs, const BITS: i32, T: Stack> Paired<I, BITS, T> {
    /// Leaves seven bits of a product.
    const SHIFT: i32 = 2 * BITS - 7;
    /// A weight that is a byte counts double.
    const GAIN_BITS: i32 = I::HAS_BYTE_ROWS as i32;

    /// Each neuron of the first half pairs with the same one of the second. `stacks` is told which
    /// product will be at each place.
    pub fn assemble(
        description: String,
        scale: Scale,
        mut transformer: Transformer,
        stacks: impl FnOnce(&[usize]) -> Result<Vec<T>, NnueError>,
    ) -> Result<Network, NnueError> {
        let half = transformer.width() / 2;
        let least_product = 1 << (Self::SHIFT - 2 * Self::GAIN_BITS);
        let pairs = sparsity::pairs_by_activity::<I>(&transformer, least_product);

        // Four lines of an accumulator make one of activations: two of neurons, two of partners.
        let mut neurons = vec![0; 2 * half];
        for (place, &pair) in pairs.iter().enumerate() {
            let lane = place / (2 * LANES) * 4 * LANES + packed_lane(place);
            (neurons[lane], neurons[lane + 2 * LANES]) = (pair, pair + half);
        }
        transformer.reorder::<I>(&neurons);

        let opponents = pairs.iter().map(|pair| pair + half);
        let order: Vec<usize> = pairs.iter().copied().chain(opponents).collect();
        Ok(Network(Arc::new(Self {
            description,
            transformer,
            stacks: stacks(&order)?,
            scale,
            inputs: PhantomData,
        })))
    }

    /// Each activation is the product of two clipped neurons, shifted down to at most 127.
    #[inline(always)]
    fn multiply_pairs<S: Simd>(simd: S, neurons: &[Line], activations: &mut [Line]) {
        for (lines, activation) in neurons.as_chunks::<4>().0.iter().zip(activations) {
            *activation = simd.clipped_products::<BITS>(lines, I::HAS_BYTE_ROWS);
        }
    }
}

impl<I: Inputs, const BITS: i32, T: Stack> Architecture for Paired<I, BITS, T> {
    type Inputs = I;

    fn description(&self) -> String {
        self.description.clone()
    }

    #[inline(always)]
    fn transformer(&self) -> &Transformer {
        &self.transformer
    }

    #[inline(always)]
    fn scale(&self) -> &Scale {
        &self.scale
    }

    #[inline(always)]
    fn propagate<S: Simd>(
        &self,
        simd: S,
        accumulators: [&[Line]; 2],
        position: &Position,
        scratch: &mut Scratch,
    ) -> Output {
        let bucket = (position.occupied().count() - 1) / 4 % PSQT_BUCKETS;
        let mut psqt = [0; 2];
        for side in 0..2 {
            let (neurons, buckets) = accumulators[side].split_at(accumulators[side].len() - 1);
            psqt[side] = cast_ref::<_, [i32; QUADS]>(&buckets[0])[bucket];
            let activations = &mut scratch.activations[side * (neurons.len() / 4)..];
            Self::multiply_pairs(simd, neurons, activations);
        }
        Output {
            psqt: psqt[0].wrapping_sub(psqt[1]) / 2,
            positional: self.stacks[bucket].propagate(simd, scratch),
        }
    }
}
